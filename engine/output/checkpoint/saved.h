// What a checkpoint holds beside the tiles' state and the statistics. None of it knows of ranks or layouts.
// The names in fields() are stored: add members freely, but never rename one.
#pragma once

#include <vector>

#include "engine/model/model.h"
#include "engine/network/spike.h"
#include "engine/protocol/outcome.h"

namespace spikehelm {

struct SavedStimulus {
  Step begun = 0;
  std::string target;
  double duration_ms = 0, current_pa = 0, rate_hz = 0, weight = 0;

  static void fields(auto& self, auto&& visit) {
    visit("begun", self.begun);
    visit("target", self.target);
    visit("duration_ms", self.duration_ms);
    visit("current_pa", self.current_pa);
    visit("rate_hz", self.rate_hz);
    visit("weight", self.weight);
  }
};

struct SavedCommand {
  double time_ms = 0;
  std::string command, origin;

  static void fields(auto& self, auto&& visit) {
    visit("time_ms", self.time_ms);
    visit("command", self.command);
    visit("origin", self.origin);
  }
};

struct SavedNeuron {
  uint32_t population = 0, neuron = 0;

  static void fields(auto& self, auto&& visit) {
    visit("population", self.population);
    visit("neuron", self.neuron);
  }
};

// What every rank needs in order to go on.
struct SavedRun {
  uint32_t format = 1;
  std::string version;
  Step step = 0;
  double time_ms = 0;
  uint64_t spikes = 0, digest = 0;
  uint64_t flight_sections = 0, populations = 0, tiles = 0;

  std::string model, data, state;  // paths are absolute; the last two may be empty
  double scale = 1, indegree_scale = 1;
  uint64_t seed = 0, fingerprint = 0;
  double warmup_ms = 0, duration_ms = 0;
  bool has_end = false, record_spikes = false, record_potentials = false;
  std::vector<std::string> recorded_voltages;
  // A run that began in format 1 goes on recording the neurons that it had, whatever the model asks for.
  bool keeps_recorded = false;
  std::vector<SavedNeuron> recorded;
  std::string memory_level, exchange, balance;  // the last is a command
  double checkpoint_every_ms = 0, checkpoint_minutes = 0;

  std::vector<SavedStimulus> stimuli;       // those that still act
  std::vector<SavedCommand> done, pending;  // the script, before and after the checkpoint

  std::string alarm;  // the command that set it; empty if it is off
  Step alarm_check = 0;
  bool alarm_raised = false;
  std::vector<uint64_t> alarm_spikes;

  static void fields(auto& self, auto&& visit) {
    visit("format", self.format);
    visit("version", self.version);
    visit("step", self.step);
    visit("time_ms", self.time_ms);
    visit("spikes", self.spikes);
    visit("digest", self.digest);
    visit("flight_sections", self.flight_sections);
    visit("populations", self.populations);
    visit("tiles", self.tiles);
    visit("model", self.model);
    visit("data", self.data);
    visit("state", self.state);
    visit("scale", self.scale);
    visit("indegree_scale", self.indegree_scale);
    visit("seed", self.seed);
    visit("fingerprint", self.fingerprint);
    visit("warmup_ms", self.warmup_ms);
    visit("duration_ms", self.duration_ms);
    visit("has_end", self.has_end);
    visit("record_spikes", self.record_spikes);
    visit("record_potentials", self.record_potentials);
    visit("recorded_voltages", self.recorded_voltages);
    visit("keeps_recorded", self.keeps_recorded);
    visit("recorded", self.recorded);
    visit("memory_level", self.memory_level);
    visit("exchange", self.exchange);
    visit("balance", self.balance);
    visit("checkpoint_every_ms", self.checkpoint_every_ms);
    visit("checkpoint_minutes", self.checkpoint_minutes);
    visit("stimuli", self.stimuli);
    visit("done", self.done);
    visit("pending", self.pending);
    visit("alarm", self.alarm);
    visit("alarm_check", self.alarm_check);
    visit("alarm_raised", self.alarm_raised);
    visit("alarm_spikes", self.alarm_spikes);
  }
};

struct SavedSpike {
  uint32_t age = 0;  // in steps before the checkpoint
  uint32_t tile = 0, index = 0;

  static void fields(auto& self, auto&& visit) {
    visit("age", self.age);
    visit("tile", self.tile);
    visit("index", self.index);
  }
};

// What rank 0 alone reads. SavedRun::flight_sections more of these follow the first, with further spikes in
// flight and nothing else.
struct SavedPast {
  std::vector<SavedSpike> in_flight;  // oldest first
  std::vector<Outcome> outcomes;      // as in the log, earlier periodic checkpoints are left out
  std::string log;                    // commands.log, without its first line

  static void fields(auto& self, auto&& visit) {
    visit("in_flight", self.in_flight);
    visit("outcomes", self.outcomes);
    visit("log", self.log);
  }
};

// A hash of all in a model that its spikes and result files depend on. Checkpoints store it, so it must give
// the same for the same model in every later version.
uint64_t fingerprint(const Model& model);

}  // namespace spikehelm

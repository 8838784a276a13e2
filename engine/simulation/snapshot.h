// All state of a simulation, in a form that knows nothing of ranks, back ends or vector widths. Checkpoints
// store the names in fields(): add members freely, but never rename one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/network/spike.h"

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

// What every rank needs in order to go on. Whoever stores it fills in the format, and what it needs to load
// the model and record the run again.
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

// All state of one tile. It is what a move sends and what a checkpoint stores. Pending input is not in it, as
// that is rebuilt from the recent spikes of all tiles.
struct TileSnapshot {
  uint32_t tile = 0;
  std::string state;  // the neurons' variables, as rows of float32 with no padding

  // The tile's spikes that may still be due, oldest first, with their ages in steps.
  std::vector<uint32_t> spike_ages, spike_neurons;

  // The statistics, by neuron. They are empty for a tile that only replays input.
  std::vector<uint64_t> spikes, first_steps, last_steps;
  std::vector<double> interval_squares;

  // The first tile of a population also has the sums of its Correlation.
  uint64_t bin = 0;
  std::vector<uint64_t> correlated, correlated_spikes, in_bin, products;

  static void fields(auto& self, auto&& visit) {
    visit("tile", self.tile);
    visit("state", self.state);
    visit("spike_ages", self.spike_ages);
    visit("spike_neurons", self.spike_neurons);
    visit("spikes", self.spikes);
    visit("first_steps", self.first_steps);
    visit("last_steps", self.last_steps);
    visit("interval_squares", self.interval_squares);
    visit("bin", self.bin);
    visit("correlated", self.correlated);
    visit("correlated_spikes", self.correlated_spikes);
    visit("in_bin", self.in_bin);
    visit("products", self.products);
  }
};

// One rank's part of the state.
struct Snapshot {
  SavedRun run;
  std::map<uint32_t, TileSnapshot> tiles;
};

}  // namespace spikehelm

// All state of a simulation, in a form that knows nothing of ranks, back ends or vector widths. Checkpoints
// store the names in fields(): add members freely, but never rename one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/base/fields.h"
#include "engine/network/spike.h"

namespace spikehelm {

// An entry in the log of the commands that change the spikes.
struct GivenCommand {
  Step step = 0;
  std::string command, origin;
  uint32_t trial_set = 0, trial = 0;  // counted from 1, if `trials` gave it

  SPIKEHELM_FIELDS(step, command, origin, trial_set, trial)
};

struct SavedStimulus {
  Step begun = 0;
  std::string target;
  double duration_ms = 0, current_pa = 0, rate_hz = 0, weight = 0;

  SPIKEHELM_FIELDS(begun, target, duration_ms, current_pa, rate_hz, weight)
};

struct SavedCommand {
  double time_ms = 0;
  std::string command, origin;

  SPIKEHELM_FIELDS(time_ms, command, origin)
};

struct SavedNeuron {
  uint32_t population = 0, neuron = 0;

  SPIKEHELM_FIELDS(population, neuron)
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
  bool thalamus = false, plastic = false;
  uint64_t seed = 0, fingerprint = 0;
  double warmup_ms = 0, duration_ms = 0;
  bool has_end = false, record_spikes = false, record_potentials = false, record_weights = false;
  std::vector<std::string> recorded_voltages, recorded_variables;
  // A run that began in format 1 goes on recording the neurons that it had, whatever the model asks for.
  bool keeps_recorded = false;
  std::vector<SavedNeuron> recorded;
  std::string memory_level, exchange, balance;  // the last is a command
  double checkpoint_every_ms = 0, checkpoint_minutes = 0;

  std::vector<GivenCommand> experiment;
  Step known_since = 0;  // before this step, `experiment` has only the stimuli that still acted then
  // Files without an experiment have those stimuli instead, and their reader makes one of them.
  bool has_experiment = false;
  std::vector<SavedStimulus> stimuli;
  std::vector<SavedCommand> done, pending;  // the script, before and after the checkpoint

  std::string alarm;  // the command that set it; empty if it is off
  Step alarm_check = 0;
  bool alarm_raised = false;
  std::vector<uint64_t> alarm_spikes;

  SPIKEHELM_FIELDS(format, version, step, time_ms, spikes, digest, flight_sections, populations, tiles, model,
                   data, state, scale, indegree_scale, seed, fingerprint, warmup_ms, duration_ms, has_end,
                   record_spikes, record_potentials, recorded_voltages, keeps_recorded, recorded,
                   memory_level, exchange, balance, checkpoint_every_ms, checkpoint_minutes, stimuli, done,
                   pending, alarm, alarm_check, alarm_raised, alarm_spikes, experiment, known_since,
                   has_experiment, thalamus, plastic, record_weights, recorded_variables)
};

// A PlasticState, with each of its arrays as little-endian bytes.
struct SavedSynapses {
  uint32_t projection = 0;
  std::string weights, last_steps, variables, spikes;

  SPIKEHELM_FIELDS(projection, weights, last_steps, variables, spikes)
};

// All state of one tile. It is what a move sends and what a checkpoint stores. Pending input is not in it, as
// that is rebuilt from the recent spikes of all tiles.
struct TileSnapshot {
  uint32_t tile = 0;
  std::string state;  // the neurons' variables, as rows of float32 with no padding

  // The tile's spikes of the last Network::kept_steps(), oldest first, with their ages in steps.
  std::vector<uint32_t> spike_ages, spike_neurons;

  // The statistics, by neuron. They are empty for a tile that only replays input.
  std::vector<uint64_t> spikes, first_steps, last_steps;
  std::vector<double> interval_squares;

  // The first tile of a population also has the sums of its Correlation.
  uint64_t bin = 0;
  std::vector<uint64_t> correlated, correlated_spikes, in_bin, products;

  std::vector<SavedSynapses> plastic;  // one for each plastic projection into it

  SPIKEHELM_FIELDS(tile, state, spike_ages, spike_neurons, spikes, first_steps, last_steps, interval_squares,
                   bin, correlated, correlated_spikes, in_bin, products, plastic)
};

// One rank's part of the state.
struct Snapshot {
  SavedRun run;
  std::map<uint32_t, TileSnapshot> tiles;
};

}  // namespace spikehelm

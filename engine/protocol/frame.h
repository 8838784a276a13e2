// What the engine tells its viewers: one RunInfo, then a Frame about twenty times a second.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/protocol/calls.h"
#include "engine/protocol/collective/causal_order.h"
#include "engine/protocol/outcome.h"
#include "engine/protocol/timeline.h"

namespace spikehelm {

struct AreaInfo {
  std::string name;
  uint64_t neurons = 0;
  bool has_position = false;
  double x = 0, y = 0, z = 0;  // mm; x to the front, y upwards

  SPIKEHELM_FIELDS(name, neurons, has_position, x, y, z)
};

struct PopulationInfo {
  std::string name;  // "V1/23E"
  uint32_t area = 0;
  uint64_t neurons = 0;
  uint32_t raster_stride =
      0;               // Frame::raster has the neurons whose index is a multiple of this; none if it is 0
  std::string neuron;  // its model, such as "iaf_psc_exp"
  std::string weight_unit;  // of its input; empty in the recordings of version 0.1
  double drive_hz = 0;      // the sum of its Poisson rates in the model, each at its highest

  bool takes_input() const { return neuron != "spike_source"; }

  SPIKEHELM_FIELDS(name, area, neurons, raster_stride, neuron, weight_unit, drive_hz)
};

// A parameter or a state variable that `set` can change in one population.
struct ParameterInfo {
  uint32_t population = 0;
  std::string name, unit;
  double low = 0, high = 0;  // what the neuron model allows
  double value = 0;          // the model's; the median if it varies
  bool varies = false;       // between the neurons, in the model
  bool is_state = false;     // the neurons go on changing it, so no edit of it stays in force

  SPIKEHELM_FIELDS(population, name, unit, low, high, value, varies, is_state)
};

// A state variable of one population that a probe can read.
struct VariableInfo {
  uint32_t population = 0;
  std::string name, unit;

  SPIKEHELM_FIELDS(population, name, unit)
};

// A spatial population. For Frame::sheet_counts its sheet is cut into cells, which are numbered row by row
// from the corner with the lowest x and y.
struct SheetInfo {
  uint32_t population = 0;
  double left = 0, bottom = 0, width = 0, height = 0;  // in the unit of the model's positions
  bool wraps = false;
  uint32_t columns = 0, rows = 0;

  SPIKEHELM_FIELDS(population, left, bottom, width, height, wraps, columns, rows)
};

constexpr uint32_t kWeightBins = 32;

// The weights of one projection, without the factor of `scale`. It has kWeightBins counts beside it, for
// equal bins from `low` to `high`.
struct WeightSummary {
  uint32_t projection = 0;
  uint64_t sampled =
      0;  // the synapses that were measured; 0 if this is the distribution that the model names
  double mean = 0, std = 0, low = 0, high = 0;

  SPIKEHELM_FIELDS(projection, sampled, mean, std, low, high)
};

// What the model's own files call a neuron.
struct NodeId {
  uint32_t population = 0, neuron = 0;
  uint64_t id = 0;

  SPIKEHELM_FIELDS(population, neuron, id)
};

struct TileInfo {
  uint32_t population = 0;
  uint32_t neurons = 0;

  SPIKEHELM_FIELDS(population, neurons)
};

// The synapses from one area to another, or from one population to another.
struct PathwayInfo {
  uint32_t source = 0, target = 0;
  uint64_t synapses = 0;
  double weight = 0;    // of a projection: its mean weight in the model, in the target's weight unit
  std::string synapse;  // of a projection: its model; empty for static_synapse
  bool learns = false;  // whether its weights change, and so are in Frame::weights

  SPIKEHELM_FIELDS(source, target, synapses, weight, synapse, learns)
};

// A machine that runs some of the ranks.
struct NodeInfo {
  std::string name;
  uint32_t ranks = 0, cores = 0;  // the cores that those ranks may use between them

  SPIKEHELM_FIELDS(name, ranks, cores)
};

// What stays fixed for a whole run.
struct RunInfo {
  std::string model;
  std::string description;  // one sentence for people
  std::string backend;
  uint64_t seed = 0;
  uint32_t ranks = 0, threads = 0;
  uint64_t neurons = 0, synapses = 0;
  double dt_ms = 0;
  double bin_ms = 0;   // the width of the bins of Frame::spike_counts
  double end_ms = 0;   // 0 if the run goes on until it is stopped
  std::string device;  // the name of rank 0's GPU, if it has one
  std::vector<AreaInfo> areas;
  std::vector<PopulationInfo> populations;
  std::vector<TileInfo> tiles;
  std::vector<PathwayInfo> pathways;     // between different areas
  std::vector<PathwayInfo> projections;  // between populations; a pair may appear more than once
  uint32_t window_steps = 0;             // between two exchanges of spikes
  bool counts_steps = false;             // whether its frames have step_counts
  std::vector<std::string> notes;        // what the model's reader and the back ends have to tell the user
  std::vector<NodeId> raster_ids;        // of the neurons of Frame::raster whose id is not their index
  // Frame::traffic sums over blocks of so many consecutive ranks, and names each block by its first rank.
  uint32_t ranks_per_block = 1;
  std::vector<ParameterInfo> parameters;  // in order of population
  std::vector<std::string> arguments;     // the words after `spikehelm run` that give this model and seed
  std::vector<VariableInfo> variables;  // in order of population; the first of each is the potential, if any
  std::vector<SheetInfo> sheets;
  std::vector<uint32_t> sheet_neurons;  // by sheet and then cell
  std::vector<WeightSummary> weights;   // of projections whose weights differ and never change
  std::vector<uint32_t> weight_counts;
  std::vector<NodeInfo> nodes;  // these two are empty in the recordings of version 0.1
  std::vector<uint32_t> node_of_rank;
  // It is any MPI program under `spikehelm watch`. It has no neurons, and its frames count wall time.
  bool is_program = false;

  // The threads that share a rank's useful time.
  uint32_t lanes() const { return backend.starts_with("cuda") || threads == 0 ? 1 : threads; }
  double exchange_interval_ms() const { return (window_steps > 0 ? window_steps : 1) * dt_ms; }

  SPIKEHELM_FIELDS(model, description, backend, seed, ranks, threads, neurons, synapses, dt_ms, bin_ms,
                   end_ms, device, areas, populations, tiles, pathways, projections, window_steps,
                   counts_steps, notes, raster_ids, ranks_per_block, parameters, arguments, variables, sheets,
                   sheet_neurons, weights, weight_counts, nodes, node_of_rank, is_program)
};

// One rank during one frame.
struct RankSample {
  double update_s = 0, deliver_s = 0;  // CPU time, summed over the rank's threads
  double exchange_s = 0;               // wall time in spike exchange, or in MPI, waiting included
  double telemetry_s = 0;           // CPU time spent on the frame before this one, and on writing its spikes
  uint64_t spikes = 0, events = 0;  // emitted here; synaptic events delivered here
  uint64_t rss_bytes = 0;
  uint64_t synapse_bytes = 0, index_bytes = 0, state_bytes = 0, buffer_bytes = 0;  // on the host
  uint64_t device_synapse_bytes = 0, device_index_bytes = 0, device_state_bytes = 0, device_buffer_bytes = 0;

  double wait_s = 0;     // the part of exchange_s in which nothing could be done; the rest is transfer
  double timing_s = 0;   // what measuring the costs took
  double sampled_s = 0;  // CPU time of the windows that Frame::sampled_windows counts
  uint64_t slowest_windows = 0;  // in how many of those no rank took longer

  double program_s = 0;  // a watched program's wall time outside MPI

  // The time that its main thread was off the CPU: waiting for a core, stopped from outside, or asleep.
  double queued_s = 0, stopped_s = 0, asleep_s = 0;

  uint32_t late_rank = 0;  // the rank that caused most of its waiting, and that much of it
  double late_s = 0;
  double caused_s = 0;  // the waiting of all other ranks that it has caused

  double useful_s() const { return update_s + deliver_s + program_s; }

  SPIKEHELM_FIELDS(update_s, deliver_s, exchange_s, telemetry_s, spikes, events, rss_bytes, synapse_bytes,
                   index_bytes, state_bytes, buffer_bytes, device_synapse_bytes, device_index_bytes,
                   device_state_bytes, device_buffer_bytes, wait_s, timing_s, sampled_s, slowest_windows,
                   program_s, queued_s, stopped_s, asleep_s, late_rank, late_s, caused_s)
};

struct TileSample {
  uint32_t owner = 0;
  double cost_s = 0;  // its share of the owner's useful time
  double events = 0;  // its share of the owner's synaptic events

  SPIKEHELM_FIELDS(owner, cost_s, events)
};

// What one rank asked MPI to carry to another during one frame. Silent pairs are left out.
struct Traffic {
  uint32_t sender = 0, receiver = 0;
  uint64_t messages = 0, bytes = 0, spikes = 0;  // bytes beyond those of the spikes are counts and lengths
  uint64_t needed_spikes = 0;  // those of the spikes that `p2p` would have brought the receiver

  static constexpr uint64_t kSpikeBytes = 8;

  SPIKEHELM_FIELDS(sender, receiver, messages, bytes, spikes, needed_spikes)
};

// What one memory level is predicted to take, with the present placement. It is modelled, not measured.
struct LevelNeed {
  std::string level;
  uint64_t host_bytes = 0, device_bytes = 0;  // all ranks' synapses, index, state and buffers after a switch
  std::string refusal;                        // why a switch now would be refused; empty if it fits

  SPIKEHELM_FIELDS(level, host_bytes, device_bytes, refusal)
};

struct SampledSpike {
  uint32_t population = 0, neuron = 0;
  uint32_t steps = 0;  // after the frame's begin_ms

  SPIKEHELM_FIELDS(population, neuron, steps)
};

struct ProbedNeuron {
  uint32_t population = 0, neuron = 0;
  uint32_t variable = 0;  // among its population's RunInfo::variables

  bool operator==(const ProbedNeuron&) const = default;

  SPIKEHELM_FIELDS(population, neuron, variable)
};

// The part of a `set`, `scale`, `drive` or `silence` that is still in force.
struct EditInForce {
  std::string verb;
  std::string parameter;       // of `set`
  std::string source, target;  // as the command gave them; only `scale` has a source
  double value = 0;            // the value or the factor; for `silence`, the time at which it ends, or 0
  bool restores = false;       // it gives the model's value back, within a wider edit before it

  SPIKEHELM_FIELDS(verb, parameter, source, target, value, restores)
};

constexpr size_t kMostBranches = 1000;

// A future that a rewind has abandoned. It equals the next branch, or else the present line, up to fork_ms.
struct Branch {
  double fork_ms = 0, end_ms = 0;
  double restart_ms = 0;  // of the snapshot from which the engine ran forward to fork_ms

  SPIKEHELM_FIELDS(fork_ms, end_ms, restart_ms)
};

// What happened since the frame before. The frames of a paused engine have begin_ms == end_ms.
struct Frame {
  uint64_t sequence = 0;  // 0, 1, 2, ...
  double begin_ms = 0, end_ms = 0;
  double wall_s = 0;  // the wall time that this model time took, less pauses

  // The state at end_ms.
  bool paused = false;
  bool finished = false;   // the last frame of a run that ended in order
  double speed_limit = 0;  // set by `speed`; 0 for none
  std::string memory_level, exchange;
  std::string busy_with;                  // the command being prepared beside the simulation, if any
  uint64_t spikes = 0, spike_digest = 0;  // from time 0

  // Spikes by [bin - first_bin][population]. Bin b covers (b, b + 1] * bin_ms. A bin that two frames share
  // appears in both, and its counts add up.
  uint64_t first_bin = 0;
  std::vector<uint32_t> spike_counts;

  std::vector<RankSample> ranks;
  std::vector<TileSample> tiles;
  std::vector<Traffic> traffic;
  std::vector<Outcome> outcomes;
  std::vector<LevelNeed> levels;  // as of the last change of plan; empty in older recordings

  // All ranks time the same sample of windows. Each waits for the slowest in every window, so the sum of
  // those peaks can far exceed any one rank's sampled_s.
  uint64_t sampled_windows = 0;
  double sampled_peak_s = 0;

  // A few windows about once a second, and every change of plan.
  std::vector<InstructionSpan> instructions;
  std::vector<Dependency> dependencies;
  double clock_s = 0;  // the end of this frame, on their clock

  std::string balancing, cost_source;    // "off" or "auto", and a name of CostSource
  std::string diagnosis;                 // one sentence on what limits the run; empty until it is known
  std::vector<uint32_t> preview_owners;  // by tile, in the frame that answers `rebalance preview`

  std::vector<SampledSpike> raster;  // in order of time
  std::vector<ProbedNeuron> probes;  // those of this frame's steps; or, if it has none, of the next
  std::vector<double> potentials;    // in the unit of each probe's variable, by step and then probe
  std::string alarm;                 // the command that set it; empty if it is off
  std::vector<NodeId> probe_ids;     // of the probes whose id is not their index

  // Spikes by step and area, for what is too fast for the bins. Of the frame's C = areas * steps cells, area
  // a has cell a * steps + s in its step s, counted from 0. N spikes in cell c are listed as N * C + c, and
  // entries for one cell add up. This takes a third of the room that three columns would.
  std::vector<uint64_t> step_counts;

  double load_balance = 0, communication_efficiency = 0;  // those of the diagnosis; 0 without one
  double serial_s =
      0;  // the part of rank 0's telemetry_s that only it has; 0 in the recordings of version 0.1

  std::vector<EditInForce> edits;  // oldest first; where two overlap, the later one holds
  uint64_t trials_to_come = 0;

  // Branch K is at place K - 1. When the list grows, all earlier frames that begin at or after the earliest
  // new restart_ms, and all outcomes from that time on, belong to the abandoned line alone. Frames then go on
  // from that time, and are `repeated` until they reach the fork. Their outcomes were all given before.
  std::vector<Branch> branches;
  bool repeated = false;

  // The projections that learn, at end_ms.
  std::vector<WeightSummary> weights;
  std::vector<uint32_t> weight_counts;

  // The frame's steps are cut into a few spans, which end so many steps after begin_ms. The counts are the
  // spikes by span, sheet and then cell.
  std::vector<uint32_t> sheet_span_ends, sheet_counts;

  bool recalled = false;  // its instructions are from an earlier time, and answer `trace at=MS`
  std::string cause;      // of the diagnosis
  double serialisation_efficiency = 0;

  // These are of a watched program.
  std::vector<CallSample> calls;
  std::vector<std::string> phase_names;
  std::vector<PhaseSample> phases;
  std::vector<uint64_t> message_sizes;   // the messages sent, by the bit width of their bytes
  std::vector<Traffic> library_traffic;  // what the MPI library has sent inside its collectives
  std::vector<BlockedCall> blocked;
  std::vector<uint32_t> cycle;  // of a deadlock; each of these ranks waits for the next
  uint64_t dropped_calls = 0;   // those that `instructions` lacks
  // A small program's own algorithm. It is in the last frame, and in the first one of a deadlock.
  std::vector<TracedMessage> messages;

  SPIKEHELM_FIELDS(sequence, begin_ms, end_ms, wall_s, paused, finished, speed_limit, memory_level, exchange,
                   busy_with, spikes, spike_digest, first_bin, spike_counts, ranks, tiles, traffic, outcomes,
                   levels, sampled_windows, sampled_peak_s, instructions, dependencies, clock_s, balancing,
                   cost_source, diagnosis, preview_owners, raster, probes, potentials, alarm, probe_ids,
                   step_counts, load_balance, communication_efficiency, serial_s, edits, trials_to_come,
                   branches, repeated, weights, weight_counts, sheet_span_ends, sheet_counts, recalled, cause,
                   serialisation_efficiency, calls, phase_names, phases, message_sizes, library_traffic,
                   blocked, cycle, dropped_calls, messages)
};

}  // namespace spikehelm

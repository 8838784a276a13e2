#pragma once

#include <optional>

#include "engine/protocol/frame.h"

namespace spikehelm {

// Wall time from the start to the first step, less the back end's own start. What the named phases leave
// over is preparation.
struct Construction {
  double total_s = 0;
  double neurons_s = 0, local_synapses_s = 0, remote_synapses_s = 0;

  double drawing_s() const { return neurons_s + local_synapses_s + remote_synapses_s; }
};

struct PopulationSummary {
  std::string name;
  uint64_t neurons = 0, spikes = 0;
  std::optional<double> rate_hz, cv_isi, correlation;
};

// The present weights of a projection that learns.
struct LearnedWeights {
  WeightSummary summary;
  bool is_whole = false;  // whether it covers every synapse, and not a sample
};

// All but `spikes` and `digest` cover the time after the warm-up.
struct Totals {
  uint64_t spikes = 0, digest = 0;
  double warmup_ms = 0, duration_ms = 0, wall_s = 0;
  std::vector<RankSample> ranks;  // work summed, and memory as at the end
  std::vector<PopulationSummary> populations;
  double timed_ms = 0;   // what `wall_s` and `ranks` cover: less than the duration in a resumed run
  double busiest_s = 0;  // the useful time of each frame's busiest rank, summed
  std::vector<LearnedWeights> weights;
};

// What a run has come to. It is whole only on rank 0.
struct Summary {
  RunInfo run;
  std::string memory_level, exchange, simd;
  Construction construction;
  double backend_start_s = 0;
  std::vector<std::string> backends, devices;  // by rank
  std::vector<uint64_t> peaks;                 // of resident bytes, by rank
  std::vector<LevelNeed> levels;
  Totals totals;
  std::optional<double> resumed_from_ms;
  std::vector<Branch> branches;

  double end_ms = 0;
  std::string ended_by;               // "duration", "stop", "signal", "memory", "fault" or "rewind"
  std::string fault;                  // what could not be simulated, if that ended the run
  std::string shortage;               // of memory, if that ended the run
  bool lost_last_checkpoint = false;  // a signal or a shortage ended it, and no checkpoint could be written
};

}  // namespace spikehelm

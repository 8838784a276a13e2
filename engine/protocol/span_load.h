// Where the ranks' time went in a span of frames, for the engine and for a watched program alike.
#pragma once

#include <map>

#include "engine/protocol/frame.h"

namespace spikehelm {

// The hierarchy of POP, the European centre for performance optimisation and productivity.
struct Efficiency {
  double balance = 0;        // the mean useful time, over the busiest rank's
  double communication = 0;  // that rank's useful time, over the wall time
  double serialisation = 0;  // the part of the latter that an ideal network would leave; 0 if unknown

  double transfer() const { return serialisation > 0 ? communication / serialisation : 0; }
  double parallel() const { return balance * communication; }
};

struct SpanLoad {
  // Work is divided among the threads that share it.
  struct Rank {
    double update_s = 0, deliver_s = 0, useful_s = 0, transfer_s = 0, wait_s = 0, telemetry_s = 0;
    double sampled_s = 0, slowest_windows = 0;
    double queued_s = 0, stopped_s = 0, asleep_s = 0, caused_s = 0;
  };

  std::vector<Rank> ranks;
  std::map<std::pair<uint32_t, uint32_t>, double> late_s;  // by the late rank, and then the one that waited
  bool of_program = false;
  double span_ms = 0, end_ms = 0, wall_s = 0;
  double frame_peaks_s = 0;  // the useful time of each frame's busiest rank, summed
  double sampled_windows = 0, sampled_peak_s = 0;

  // Of the last frame, if its program was deadlocked.
  std::string deadlock;
  uint32_t deadlocked_rank = 0;

  void add(const RunInfo& run, const Frame& frame, double share = 1);
  void fade(double kept);

  std::vector<double> useful_s() const;
  double wall_s_per_ms() const { return wall_s / span_ms; }

  // The engine's busiest rank is found anew in each frame, so a hot spot lowers its balance even if it moves.
  double busiest_s() const;
  double load_balance() const;
  double steadiness() const;  // the engine's busiest rank's time, over the sum of each window's longest
  Efficiency efficiency() const;
};

}  // namespace spikehelm

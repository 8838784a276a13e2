// Says what limits a run, from its measurements alone.
#pragma once

#include <optional>

#include "engine/balance/workload.h"
#include "engine/base/names.h"
#include "engine/protocol/frame.h"

namespace spikehelm {

// Sums over frames of one placement.
struct Phases {
  struct Rank {
    double update_s = 0, deliver_s = 0, transfer_s = 0, wait_s = 0, telemetry_s = 0;
    double sampled_s = 0, slowest_windows = 0;
  };

  std::vector<Rank> ranks;
  double span_ms = 0, wall_s = 0;
  double busiest_s = 0;  // the useful time of each frame's busiest rank, summed
  double sampled_windows = 0, sampled_peak_s = 0;

  // Earlier frames keep `kept` of their weight. Work is divided by `lanes`, the threads that share it.
  void add(const Frame& frame, double lanes, double kept = 1);
  std::vector<double> useful_s() const;
  double load_balance() const;  // frame by frame, so a hot spot lowers it even if it moves
  double wall_s_per_ms() const { return wall_s / span_ms; }
};

enum class Cause { unknown, none, hot_area, slow_rank, placement, alternating, communication };

template <>
struct Names<Cause> {
  static constexpr std::string_view what = "cause";
  static constexpr std::array all = {"unknown",   "none",        "hot-area",     "slow-rank",
                                     "placement", "alternating", "communication"};
};

struct AreaCost {
  uint32_t area = 0;
  double cost = 0, neurons = 0;
};

// The cost of each area on one rank, or on all if `rank` is empty. The costliest comes first.
std::vector<AreaCost> costs_by_area(const RunInfo& run, const Workload& work, std::optional<uint32_t> rank);

struct Diagnosis {
  Cause cause = Cause::unknown;
  std::string sentence;
  bool rebalancing_helps = false;
  double load_balance = 1, communication_efficiency = 1;
  double steadiness = 1;  // the busiest rank's time over the sum of each window's longest
  uint32_t slowest_rank = 0;
  std::vector<AreaCost> areas;  // of that rank
};

Diagnosis diagnose(const RunInfo& run, const Phases& phases, const Workload& work);

}  // namespace spikehelm

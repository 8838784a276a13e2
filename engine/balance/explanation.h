// Adds to a diagnosis what only the engine knows: which areas cost what, and what moving them would gain.
#pragma once

#include <functional>
#include <optional>

#include "engine/balance/workload.h"
#include "engine/protocol/diagnosis.h"

namespace spikehelm {

struct AreaCost {
  uint32_t area = 0;
  double cost = 0, neurons = 0;
};

// The cost of each area on one rank, or on all if `rank` is empty. The costliest comes first.
std::vector<AreaCost> costs_by_area(const RunInfo& run, const Workload& work, std::optional<uint32_t> rank);

struct Explanation : Diagnosis {
  bool rebalancing_helps = false;
  std::vector<AreaCost> areas;  // of the slowest rank
};

// `predict_speedup` plans a rebalance, so it is called only if the load is uneven.
Explanation explain(const RunInfo& run, const SpanLoad& load, const Workload& work,
                    const std::function<double()>& predict_speedup);

}  // namespace spikehelm

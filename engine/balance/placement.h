// Decides which rank owns which tile. Pure functions: the simulation carries out what they return.
#pragma once

#include "engine/base/names.h"
#include "engine/network/network.h"

namespace spikehelm {

enum class PlacementKind { area, round_robin, balanced };

template <>
struct Names<PlacementKind> {
  static constexpr std::string_view what = "placement";
  static constexpr std::array all = {"area", "round-robin", "balanced"};
};

// Each tile's cost as expected from the model, in neuron updates per step.
std::vector<double> expected_costs(const Network& network);

Placement first_placement(const Network& network, PlacementKind kind, uint32_t ranks);

struct RebalancePlan {
  Placement placement;
  uint32_t tiles_moved = 0;
  double efficiency_before = 1, efficiency_predicted = 1;

  // Measured costs are noisy, so a very small predicted gain may be none.
  bool worthwhile() const { return efficiency_predicted > 1.03 * efficiency_before; }
};

RebalancePlan plan_rebalance(std::span<const double> costs, const Placement& present, uint32_t ranks);

}  // namespace spikehelm

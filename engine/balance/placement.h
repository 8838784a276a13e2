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

// A user's wish for the first placement.
struct Pin {
  std::string area;
  uint32_t rank = 0;
};

// Throws InputError if an area or a rank does not exist.
Placement with_pins(const Network& network, Placement placement, std::span<const Pin> pins, uint32_t ranks);

}  // namespace spikehelm

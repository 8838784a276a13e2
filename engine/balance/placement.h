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

// `area` keeps areas whole unless there are more ranks than areas.
Placement first_placement(const Network& network, PlacementKind kind, uint32_t ranks);

// A baseline for comparisons: it never splits an area, however many ranks that leaves empty.
Placement whole_areas(const Network& network, uint32_t ranks);

// A user's wish for the first placement.
struct Pin {
  std::string area;
  uint32_t rank = 0;
};

// Throws InputError if an area or a rank does not exist.
Placement with_pins(const Network& network, Placement placement, std::span<const Pin> pins, uint32_t ranks);

// What the user should know of a first placement: that it splits areas, or leaves ranks empty.
std::vector<std::string> placement_notes(const Network& network, PlacementKind kind,
                                         const Placement& placement, uint32_t ranks);

}  // namespace spikehelm

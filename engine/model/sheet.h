// Where the neurons of a spatial population lie. Names and conventions are those of nest.spatial.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

using Point = std::array<double, 3>;  // z is 0 in two dimensions

struct Sheet {
  enum class Kind { grid, random, free };

  Kind kind = Kind::grid;
  uint32_t dimensions = 2;
  std::array<uint32_t, 3> shape{1, 1, 1};  // of a grid
  Point extent{1, 1, 0}, center{};
  bool edge_wrap = false;
  std::vector<Point> points;  // of a free sheet, by neuron

  double lowest(size_t axis) const { return center[axis] - extent[axis] / 2; }
  double highest(size_t axis) const { return center[axis] + extent[axis] / 2; }
  double grid_size() const { return 1.0 * shape[0] * shape[1] * shape[2]; }

  // Its edges count as inside, with room for rounding.
  bool contains(const Point& point) const;

  // `key` is that of the draws of a random sheet.
  Point position(uint32_t neuron, uint64_t key) const;
};

template <>
struct Names<Sheet::Kind> {
  static constexpr std::string_view what = "kind of positions";
  static constexpr std::array all = {"grid", "random", "free"};
};

// What every rank holds for each neuron of a sheet, and needs while it sorts them.
constexpr uint64_t kSheetBytesPerNeuron = 38, kSheetSortingBytesPerNeuron = 16;

}  // namespace spikehelm

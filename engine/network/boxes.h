// Boxes around groups of neurons, with which whole groups are judged by their distance.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/model/sheet.h"

namespace spikehelm {

struct Box {
  Point low{}, high{};

  void add(const Box& other) {
    for (size_t axis = 0; axis < low.size(); ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
  double longest_side() const { return std::max({high[0] - low[0], high[1] - low[1], high[2] - low[2]}); }
};

// Distances on a sheet. Where it wraps, they take the shorter way round. Each gives the same bits with its
// two arguments exchanged.
class Geometry {
 public:
  explicit Geometry(const Sheet& sheet) {
    for (size_t axis = 0; sheet.edge_wrap && axis < sheet.dimensions; ++axis)
      half_period_[axis] = sheet.extent[axis] / 2;
  }

  double distance(const Point& a, const Point& b) const {
    const double x = apart(a[0], b[0], 0), y = apart(a[1], b[1], 1), z = apart(a[2], b[2], 2);
    return std::sqrt(x * x + y * y + z * z);
  }

  // Between any point of one box and any of the other.
  Range distances(const Box& a, const Box& b) const {
    Range squares;
    for (size_t axis = 0; axis < a.low.size(); ++axis) {
      const double centers = apart((a.low[axis] + a.high[axis]) / 2, (b.low[axis] + b.high[axis]) / 2, axis);
      const double halves = ((a.high[axis] - a.low[axis]) + (b.high[axis] - b.low[axis])) / 2;
      const double near = std::max(centers - halves, 0.0),
                   far = std::min(centers + halves, half_period_[axis]);
      squares = {squares.low + near * near, squares.high + far * far};
    }
    return {std::sqrt(squares.low), std::sqrt(squares.high)};
  }

 private:
  double apart(double a, double b, size_t axis) const {
    const double direct = std::abs(a - b), period = 2 * half_period_[axis];
    return direct <= half_period_[axis] ? direct
                                        : std::abs(direct - period * std::floor(direct / period + 0.5));
  }

  Point half_period_{HUGE_VAL, HUGE_VAL, HUGE_VAL};
};

// A binary tree over boxes that are in the order of a curve through space, so that each run of them is
// compact.
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(std::vector<Box> leaves) {  // there must be one at least
    levels_.push_back(std::move(leaves));
    while (levels_.back().size() > 1) {
      const std::vector<Box>& below = levels_.back();
      std::vector<Box> level((below.size() + 1) / 2);
      for (size_t i = 0; i < level.size(); ++i) {
        level[i] = below[2 * i];
        level[i].add(below[std::min(2 * i + 1, below.size() - 1)]);
      }
      levels_.push_back(std::move(level));
    }
  }

  const Box& leaf(size_t i) const { return levels_[0][i]; }
  const Box& whole() const { return levels_.back()[0]; }

  // Calls descends(box, its first leaf, the end of its leaves) from the root down, in order of leaves.
  void visit(const auto& descends) const { visit(levels_.size() - 1, 0, descends); }

 private:
  void visit(size_t level, size_t i, const auto& descends) const {
    if (i >= levels_[level].size()) return;
    if (!descends(levels_[level][i], i << level, std::min((i + 1) << level, levels_[0].size())) || level == 0)
      return;
    visit(level - 1, 2 * i, descends);
    visit(level - 1, 2 * i + 1, descends);
  }

  std::vector<std::vector<Box>> levels_;
};

}  // namespace spikehelm

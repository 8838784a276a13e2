#include "engine/model/sheet.h"

#include <cmath>

#include "engine/kernel/random_stream.h"

namespace spikehelm {

bool Sheet::contains(const Point& point) const {
  for (size_t axis = 0; axis < point.size(); ++axis) {
    const double rounding = 1e-14 * (std::abs(center[axis]) + extent[axis]);
    if (!(std::abs(point[axis] - center[axis]) <= extent[axis] / 2 + rounding)) return false;
  }
  return true;
}

Point Sheet::position(uint32_t neuron, uint64_t key) const {
  if (kind == Kind::free) return points[neuron];
  Point point{};
  if (kind == Kind::random) {
    kernel::RandomStream random({key, neuron});
    for (size_t axis = 0; axis < dimensions; ++axis)
      point[axis] = lowest(axis) + extent[axis] * random.uniform();
    return point;
  }
  // The last axis counts fastest, and y runs downwards.
  for (size_t axis = dimensions; axis-- > 0; neuron /= shape[axis]) {
    const double step = (axis == 1 ? -extent[axis] : extent[axis]) / shape[axis];
    point[axis] = (axis == 1 ? highest(axis) : lowest(axis)) + step * (neuron % shape[axis]) + step / 2;
  }
  return point;
}

}  // namespace spikehelm

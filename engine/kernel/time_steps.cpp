#include "engine/kernel/time_steps.h"

#include <cmath>

namespace spikehelm {
namespace {

uint64_t whole_steps(double steps) {
  if (!(steps > 0)) return 0;
  return steps < 0x1p64 ? static_cast<uint64_t>(steps) : UINT64_MAX;
}

}  // namespace

uint64_t to_steps(double ms, double dt_ms) {
  const double tics_per_step = std::round(dt_ms * 1000);
  if (std::abs(dt_ms * 1000 - tics_per_step) > 1e-9 * tics_per_step)
    return whole_steps(std::ceil(ms / dt_ms * (1 - 1e-15) - 1e-3));
  return whole_steps(std::ceil(std::floor(ms * 1000 + 0.5) / tics_per_step));
}

// The product is NEST's own, so that a delay halfway between two steps goes the same way.
uint64_t nearest_steps(double ms, double dt_ms) { return whole_steps(std::floor(ms * (1 / dt_ms) + 0.5)); }

}  // namespace spikehelm

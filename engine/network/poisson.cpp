#include "engine/network/poisson.h"

#include <cmath>

#include "engine/model/poisson_rate.h"
#include "engine/network/random.h"

namespace spikehelm {

PoissonInput::PoissonInput(uint64_t key, double mean_per_step, double weight, Step first_step, Step last_step,
                           uint32_t port_channel)
    : key_(key),
      weight_(static_cast<float>(weight)),
      port_channel_(port_channel),
      first_step_(first_step),
      last_step_(last_step) {
  const CountDistribution counts = CountDistribution::poisson(mean_per_step);
  least_ = static_cast<int32_t>(counts.least());
  for (size_t i = 0; i < counts.size(); ++i) {
    const double numbers_at_most = std::round(counts.at_most(i) * 0x1p32);
    if (numbers_at_most >= 0x1p32) break;
    if (numbers_at_most == 0) {
      ++least_;
    } else {
      thresholds_.push_back(static_cast<uint32_t>(numbers_at_most - 1));
    }
  }
}

kernel::PoissonTask PoissonInput::task(TileOrigin tile, Step step, std::vector<uint32_t>& bounds) const {
  kernel::PoissonTask task{
      kernel::poisson_sequence(key_, tile.whole, step).from(kernel::poisson_positions_of(tile.offset))};
  task.least = least_;
  task.weight = weight_;
  if (bounds.size() < thresholds_.size()) bounds.resize(thresholds_.size());
  task.bounds = bounds.data();
  const uint32_t shared_half = kernel::poisson_shared_half(key_, tile.whole, step);
  auto threshold = thresholds_.begin();
  for (; threshold != thresholds_.end() && *threshold < shared_half; ++threshold)
    ++task.least;  // every neuron passes these bounds
  // No neuron passes a bound of 0xFFFF, so one too many does no harm. Those that often matter are always
  // taken, which keeps the length of this loop and of the kernel's predictable.
  constexpr uint32_t kOftenMatters = 0xFFFF0000 + 0xE000;
  uint32_t* out = bounds.data();
  for (const uint32_t end = std::max(kOftenMatters, 0xFFFF0000 + shared_half);
       threshold != thresholds_.end() && *threshold < end; ++threshold)
    *out++ = ((*threshold - shared_half) >> 16 ^ 0x8000) * 0x10001;
  task.bound_count = static_cast<uint32_t>(out - bounds.data());
  return task;
}

DriveInput::DriveInput(uint64_t key, PoissonDrive drive, double dt_ms, Step delay, uint32_t port_channel)
    : key_(key), drive_(std::move(drive)), dt_ms_(dt_ms), delay_(delay), port_channel_(port_channel) {}

PoissonInput DriveInput::from(Step step) const {
  if (step <= delay_) return {key_, 0, drive_.weight, step, delay_, port_channel_};
  const SteadyRate rate = rate_from(drive_, step - delay_, dt_ms_);
  return {key_,
          rate.hz * dt_ms_ / 1000,
          drive_.weight,
          step,
          rate.last == kLastStep ? kLastStep : rate.last + delay_,
          port_channel_};
}

}  // namespace spikehelm

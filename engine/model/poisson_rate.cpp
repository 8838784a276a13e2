#include "engine/model/poisson_rate.h"

#include <algorithm>
#include <cmath>

#include "engine/kernel/sine.h"
#include "engine/kernel/time_steps.h"

namespace spikehelm {
namespace {

// NEST's sinusoidal generator sends from `start` to just before `stop`, and its others two steps later.
// Released spikes depend on a constant rate that starts at 0 sending in step 1 already.
SteadyRate active_steps(const PoissonDrive& drive, double dt_ms) {
  const uint64_t lag = drive.amplitude_hz != 0 ? 0 : 2, start = to_steps(drive.start_ms, dt_ms);
  const uint64_t stop = drive.stop_ms ? to_steps(*drive.stop_ms, dt_ms) : kLastStep;
  if (stop <= start) return {.first = 1, .last = 0};
  return {.first = start == 0 && drive.rate_times_ms.empty() ? 1 : start + lag,
          .last = drive.stop_ms ? stop + lag - 1 : kLastStep};
}

double sine_rate(const PoissonDrive& drive, uint64_t step, double dt_ms) {
  const double phase = drive.phase_degrees / 360;
  const double turns =
      drive.frequency_hz * dt_ms / 1000 * static_cast<double>(step) + (phase - std::floor(phase));
  return std::max(drive.rate_hz + drive.amplitude_hz * kernel::sine_of_turns(turns), 0.0);
}

}  // namespace

SteadyRate rate_from(const PoissonDrive& drive, uint64_t step, double dt_ms) {
  const SteadyRate active = active_steps(drive, dt_ms);
  if (step > active.last) return {0, step, kLastStep};
  if (step < active.first) return {0, step, active.first - 1};
  if (drive.amplitude_hz != 0) return {sine_rate(drive, step, dt_ms), step, step};
  const std::vector<double>& times = drive.rate_times_ms;
  const auto step_of = [&](double ms) { return to_steps(ms, dt_ms); };
  const auto next = std::ranges::upper_bound(times, step, {}, step_of);
  return {next == times.begin() ? drive.rate_hz : drive.rate_values_hz[next - times.begin() - 1], step,
          next == times.end() ? active.last : std::min(step_of(*next) - 1, active.last)};
}

Range rate_range(const PoissonDrive& drive) {
  const double swing = std::abs(drive.amplitude_hz);
  Range range{std::max(drive.rate_hz - swing, 0.0), drive.rate_hz + swing};
  if (!drive.rate_values_hz.empty()) {
    const auto [lowest, highest] = std::ranges::minmax(drive.rate_values_hz);
    range = {drive.rate_times_ms[0] > 0 ? 0 : lowest, highest};
  }
  if (drive.start_ms > 0 || drive.stop_ms) range.low = 0;
  return range;
}

void scale_rates(PoissonDrive& drive, double factor) {
  drive.rate_hz *= factor;
  drive.amplitude_hz *= factor;
  for (double& hz : drive.rate_values_hz) hz *= factor;
}

}  // namespace spikehelm

#include "engine/model/currents.h"

#include <cmath>

namespace spikehelm {
namespace {

constexpr uint64_t kDefaultNoiseSteps = 10;  // NEST's
constexpr Range kTimes = {0, limits::kDurationMs};

void check_steps(const Checker& check, const Current& current, double dt_ms) {
  const std::vector<double>&times = current.amplitude_times_ms, &values = current.amplitude_values_pa;
  if (times.size() != values.size()) {
    check.refuse(
        "current: amplitude_times has {} entries and amplitude_values has {}; each time needs one value",
        times.size(), values.size());
  }
  for (size_t i = 0; i < times.size(); ++i) {
    // Lists are long, so the texts are only made for a faulty entry.
    if (!within(times[i], kTimes))
      check.number(fmt::format("current: entry {} of amplitude_times", i + 1), times[i], kTimes);
    if (!within(values[i], kAnySign))
      check.number(fmt::format("current: entry {} of amplitude_values", i + 1), values[i], kAnySign);
    if (i == 0 || to_steps(times[i], dt_ms) > to_steps(times[i - 1], dt_ms)) continue;
    check.refuse("current: entry {} of amplitude_times is {}, which is not in a later step of {} ms than {}",
                 i + 1, times[i], dt_ms, times[i - 1]);
  }
}

void check_noise(const Checker& check, const Current& current, double dt_ms) {
  check.number("current: std", current.std_pa, kNotNegative);
  check.number("current: dt", current.noise_dt_ms, kTimes);
  if (current.noise_dt_ms == 0) return;
  const auto steps = static_cast<double>(noise_steps(current, dt_ms));
  if (steps == 0 || std::abs(current.noise_dt_ms / dt_ms - steps) > 1e-9 * steps)
    check.refuse("current: dt is {} ms, which is not a multiple of the step of {} ms", current.noise_dt_ms,
                 dt_ms);
}

}  // namespace

bool is_constant(const Current& current) {
  return current.amplitude_times_ms.empty() && current.frequency_hz == 0 && current.std_pa == 0;
}

void check_current(const Checker& check, const Current& current, double dt_ms) {
  check.number(current.std_pa != 0 ? "current: mean" : "current: amplitude", current.amplitude_pa, kAnySign);
  check.number("current: start", current.start_ms, kTimes);
  check.number("current: stop", current.stop_ms, {current.start_ms, limits::kDurationMs});
  check_steps(check, current, dt_ms);
  check_noise(check, current, dt_ms);
  check.number("current: frequency", current.frequency_hz, {0, 500 / dt_ms});
  check.number("current: phase", current.phase_degrees, kAnySign);
  check.number("current: offset", current.offset_pa, kAnySign);
  const std::array kinds = {!current.amplitude_times_ms.empty(), current.frequency_hz != 0,
                            current.std_pa != 0};
  if (std::ranges::count(kinds, true) > 1 || (kinds[0] && current.amplitude_pa != 0) ||
      (!kinds[1] && current.offset_pa != 0))
    check.refuse(
        "current: it can be only one of constant, steps, a sine and noise; list several to add them");
}

uint64_t noise_steps(const Current& current, double dt_ms) {
  return current.noise_dt_ms == 0 ? kDefaultNoiseSteps : nearest_steps(current.noise_dt_ms, dt_ms);
}

std::vector<double> levels_of(const Current& current) {
  if (!current.amplitude_values_pa.empty()) return current.amplitude_values_pa;
  if (current.frequency_hz == 0) return {current.amplitude_pa};
  return {current.offset_pa - current.amplitude_pa, current.offset_pa,
          current.offset_pa + current.amplitude_pa};
}

}  // namespace spikehelm

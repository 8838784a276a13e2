#include "engine/network/current_shape.h"

#include <cmath>

#include "engine/kernel/sine.h"
#include "engine/model/currents.h"
#include "engine/network/random.h"

namespace spikehelm {

// As in NEST, a step has the value of the time at which it begins.
double CurrentShape::at(double amplitude_pa, Step step) const {
  if (turns_per_step > 0)
    return offset_pa +
           amplitude_pa * kernel::sine_of_turns(turns_per_step * static_cast<double>(step - 1) + phase_turns);
  const auto next = std::ranges::upper_bound(steps, step);
  return next == steps.begin() ? amplitude_pa : values_pa[next - steps.begin() - 1];
}

std::shared_ptr<const CurrentShape> make_current_shape(const Network& network, uint32_t population,
                                                       size_t current) {
  const Current& given = network.model().populations[population].currents[current];
  if (is_constant(given)) return nullptr;
  const double dt_ms = network.model().dt_ms, turns = given.phase_degrees / 360;
  CurrentShape shape{{},
                     given.amplitude_values_pa,
                     given.frequency_hz * dt_ms / 1000,
                     turns - std::floor(turns),
                     given.offset_pa};
  for (const double ms : given.amplitude_times_ms) shape.steps.push_back(to_steps(ms, dt_ms) + 1);
  if (given.std_pa > 0) {
    shape.std_pa = static_cast<float>(given.std_pa);
    shape.noise_steps = noise_steps(given, dt_ms);
    shape.noise_key = key_for(network.seed(), Purpose::noise_current, population, current);
  }
  return std::make_shared<const CurrentShape>(std::move(shape));
}

}  // namespace spikehelm

#include "engine/network/current_shape.h"

#include <cmath>

#include "engine/kernel/normal_draw.h"
#include "engine/kernel/sine.h"
#include "engine/model/currents.h"
#include "engine/network/random.h"

namespace spikehelm {
namespace {

double mean_noise(const Network& network, uint32_t population, const CurrentInput& input, uint64_t interval) {
  const size_t count = input.neurons ? input.neurons->size() : network.model().populations[population].size;
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t place = input.neurons ? (*input.neurons)[i] : i;
    const uint32_t tile = network.whole_tiles().tile_of(population, place);
    sum += kernel::single_normal(kernel::noise_sequence(input.shape->noise_key, tile, interval),
                                 place - network.whole_tiles()[tile].first);
  }
  return input.shape->std_pa * sum / static_cast<double>(std::max<size_t>(count, 1));
}

}  // namespace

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

std::vector<double> mean_current(const Network& network, uint32_t population, size_t current, Step first,
                                 Step last) {
  const CurrentInput input = make_current_input(network, population, current);
  std::vector<double> values;
  std::optional<uint64_t> drawn;  // the interval of `noise`
  double noise = 0;
  for (Step step = first; step <= last; ++step) {
    if (input.active(step) && input.shape != nullptr && input.shape->is_noise()) {
      const uint64_t interval = (step - input.first) / input.shape->noise_steps;
      if (std::exchange(drawn, interval) != interval)
        noise = mean_noise(network, population, input, interval);
    }
    values.push_back(input.active(step) ? input.at(step) + noise : 0);
  }
  return values;
}

}  // namespace spikehelm

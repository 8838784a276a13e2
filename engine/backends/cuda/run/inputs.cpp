#include "engine/backends/cuda/run/inputs.h"

#include "engine/network/backend.h"
#include "engine/network/current_shape.h"

namespace spikehelm::cuda {

Inputs::Inputs(const Queue& queue, const Network& network, const Stimuli& stimuli, Step now)
    : revision_(stimuli.revision()) {
  std::vector<PopulationInputs> populations;
  std::vector<TrainView> trains;
  std::vector<RateView> rates;
  std::vector<CurrentView> currents;
  std::vector<uint32_t> numbers;
  std::vector<double> amplitudes;
  const auto keep = [&](const std::vector<uint32_t>& more) {
    numbers.insert(numbers.end(), more.begin(), more.end());
    return Slice{numbers.size() - more.size(), numbers.size()};
  };
  const auto begin_train = [&](const PoissonInput& input) {
    trains.push_back({input.key(), input.weight(), {rates.size(), rates.size()}, input.port_channel()});
  };
  const auto add_rate = [&](const PoissonInput& input) {
    rates.push_back({input.first_step(), input.last_step(), input.least(), keep(input.thresholds())});
    ++trains.back().rates.end;
  };
  const auto add_shape = [&](const CurrentInput& input, CurrentView& view) {
    view.std_pa = input.shape->std_pa;
    view.noise_steps = input.shape->noise_steps;
    view.noise_key = input.shape->noise_key;
    if (input.shape->is_noise()) return;
    view.first = std::max(input.first, now + 1);
    view.last = std::min(input.last, view.first + 2 * Step{kLongestAdvance});
    if (view.last < input.last) last_step_ = std::min(last_step_, view.last);
    view.first_amplitude = amplitudes.size();
    for (Step step = view.first; step <= view.last; ++step) amplitudes.push_back(input.at(step));
  };
  for (uint32_t p = 0; p < network.model().populations.size(); ++p) {
    const uint64_t first_train = trains.size(), first_current = currents.size();
    for (const DriveInput& drive : network.population(p).drives) {
      PoissonInput input = drive.from(now + 1);
      begin_train(input);
      add_rate(input);
      while (input.over(now + 2 * Step{kLongestAdvance})) add_rate(input = drive.from(input.last_step() + 1));
      last_step_ = std::min(last_step_, input.last_step());
    }
    for (const PoissonInput& input : stimuli.trains(p)) {
      begin_train(input);
      add_rate(input);
    }
    for (const CurrentInput& input : stimuli.currents(p)) {
      currents.push_back({input.amplitude_pa, input.turns_per_step, input.first, input.last,
                          input.neurons != nullptr ? keep(*input.neurons) : Slice{}});
      if (input.shape != nullptr) add_shape(input, currents.back());
    }
    populations.push_back(
        {{first_train, trains.size()}, {first_current, currents.size()}, stimuli.silent_until(p)});
  }
  populations_ = queue.upload(populations);
  trains_ = queue.upload(trains);
  rates_ = queue.upload(rates);
  currents_ = queue.upload(currents);
  numbers_ = queue.upload(numbers);
  amplitudes_ = queue.upload(amplitudes);
}

}  // namespace spikehelm::cuda

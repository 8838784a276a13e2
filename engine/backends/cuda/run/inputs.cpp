#include "engine/backends/cuda/run/inputs.h"

namespace spikehelm::cuda {

Inputs::Inputs(const Queue& queue, const Network& network, const Stimuli& stimuli)
    : revision_(stimuli.revision()) {
  std::vector<PopulationInputs> populations;
  std::vector<TrainView> trains;
  std::vector<CurrentView> currents;
  std::vector<uint32_t> numbers;
  const auto keep = [&](const std::vector<uint32_t>& more) {
    numbers.insert(numbers.end(), more.begin(), more.end());
    return Slice{numbers.size() - more.size(), numbers.size()};
  };
  for (uint32_t p = 0; p < network.model().populations.size(); ++p) {
    const uint64_t first_train = trains.size(), first_current = currents.size();
    for (const auto* inputs : {&network.population(p).drives, &stimuli.trains(p)}) {
      for (const PoissonInput& input : *inputs) {
        trains.push_back({input.key(), input.first_step(), input.last_step(), input.least(), input.weight(),
                          keep(input.thresholds())});
      }
    }
    for (const CurrentInput& input : stimuli.currents(p)) {
      currents.push_back({input.amplitude_pa, input.first, input.last,
                          input.neurons != nullptr ? keep(*input.neurons) : Slice{}});
    }
    populations.push_back({{first_train, trains.size()}, {first_current, currents.size()}});
  }
  populations_ = queue.upload(populations);
  trains_ = queue.upload(trains);
  currents_ = queue.upload(currents);
  numbers_ = queue.upload(numbers);
}

}  // namespace spikehelm::cuda

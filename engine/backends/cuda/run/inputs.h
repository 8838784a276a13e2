#pragma once

#include "engine/backends/cuda/device/array.h"
#include "engine/network/stimuli.h"

namespace spikehelm::cuda {

// The model's drives and the present stimuli and silences, on the device. Of a drive or a current that
// varies, it holds the values of a thousand steps or so after `now`.
class Inputs {
 public:
  Inputs() = default;
  Inputs(const Queue& queue, const Network& network, const Stimuli& stimuli, Step now);

  bool serves(const Stimuli& stimuli, Step end) const {
    return revision_ == stimuli.revision() && end <= last_step_;
  }
  InputViews view() const {
    return {populations_.span(), trains_.span(),  rates_.span(),
            currents_.span(),    numbers_.span(), amplitudes_.span()};
  }
  uint64_t bytes() const {
    return populations_.bytes() + trains_.bytes() + rates_.bytes() + currents_.bytes() + numbers_.bytes() +
           amplitudes_.bytes();
  }

 private:
  std::optional<uint64_t> revision_;
  Step last_step_ = ~Step{0};
  Array<PopulationInputs> populations_;
  Array<TrainView> trains_;
  Array<RateView> rates_;
  Array<CurrentView> currents_;
  Array<uint32_t> numbers_;
  Array<double> amplitudes_;
};

}  // namespace spikehelm::cuda

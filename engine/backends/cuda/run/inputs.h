#pragma once

#include "engine/backends/cuda/device/array.h"
#include "engine/network/stimuli.h"

namespace spikehelm::cuda {

// The model's drives and the present stimuli, on the device.
class Inputs {
 public:
  Inputs() = default;
  Inputs(const Queue& queue, const Network& network, const Stimuli& stimuli);

  bool is_copy_of(const Stimuli& stimuli) const { return revision_ == stimuli.revision(); }
  InputViews view() const { return {populations_.span(), trains_.span(), currents_.span(), numbers_.span()}; }
  uint64_t bytes() const {
    return populations_.bytes() + trains_.bytes() + currents_.bytes() + numbers_.bytes();
  }

 private:
  std::optional<uint64_t> revision_;
  Array<PopulationInputs> populations_;
  Array<TrainView> trains_;
  Array<CurrentView> currents_;
  Array<uint32_t> numbers_;
};

}  // namespace spikehelm::cuda

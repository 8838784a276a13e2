// Runs one step of one tile's neurons, for any neuron model, lane type and precision.
#pragma once

#include "engine/dynamics/neuron_model.h"
#include "engine/dynamics/neuron_task.h"
#include "engine/kernel/reals.h"

namespace spikehelm::dynamics {

// What a model's `step` works on: the neurons from `first` on, one in each lane of a Real. Comparing Reals
// gives a mask, and `mask ? a : b` chooses in each lane.
template <class Model, class Precision, uint32_t kChannelsInUse, bool kPerNeuron>
struct NeuronLanes {
  using Real = typename Precision::Real;
  using Number = typename Precision::Number;
  using Lanes = typename Precision::Lanes;
  static constexpr uint32_t kChannels = kChannelsInUse;
  static constexpr uint32_t kCoefficients = Model::kModel.coefficients;
  static constexpr bool kHasPorts = Model::kModel.first_receptor.has_value();
  // One lane gains nothing by a copy of the coefficients, and a GPU cannot index its registers by port.
  static constexpr bool kCopiesCoefficients = !kPerNeuron && !(kHasPorts && Lanes::width == 1);

  const NeuronTask& task;
  const Real* shared_coefficients;
  size_t first;
  uint32_t& fired;

  static SPIKEHELM_KERNEL Real constant(Number x) { return kernel::splat<Real>(x); }

  // Subnormal numbers are slow and hardware flushes them in different ways, so decay must end here.
  static SPIKEHELM_KERNEL Real flush(Real x) { return Lanes::magnitude(x) < 1e-20F ? Real{} : x; }

  // For passing over work that would change nothing in any lane.
  template <class Mask>
  static SPIKEHELM_KERNEL bool any(Mask mask) {
    return Lanes::bits(mask) != 0;
  }

  // The channels in use. The number of receptor ports is known only at run time.
  SPIKEHELM_KERNEL uint32_t channels() const { return kHasPorts ? task.channels : kChannels; }

  SPIKEHELM_KERNEL Number dt_ms() const { return static_cast<Number>(task.dt_ms); }
  SPIKEHELM_KERNEL Real coefficient(uint32_t row) const {
    if constexpr (kPerNeuron) {
      return Precision::read(task.coefficients + place(row), size_t{kCoefficients} * task.stride);
    } else if constexpr (kCopiesCoefficients) {
      return shared_coefficients[row];
    } else {
      return constant(Precision::read_one(task.coefficients + row, kCoefficients));
    }
  }
  SPIKEHELM_KERNEL Real get(uint32_t row) const {
    return Precision::read(task.state + place(row), rows() * task.stride);
  }
  SPIKEHELM_KERNEL void set(uint32_t row, Real value) const {
    Precision::write(task.state + place(row), rows() * task.stride, value);
  }

  // The step currents and stimuli of this step, in pA.
  SPIKEHELM_KERNEL bool has_current() const { return currents() != nullptr; }
  SPIKEHELM_KERNEL Real current() const {
    return has_current() ? kernel::load<Real>(currents() + first) : Real{};
  }

  // The sum of the weights that have arrived. Call it exactly once for each channel, as it clears the sum.
  SPIKEHELM_KERNEL Real take_input(uint32_t channel) const {
    Real input = Precision::from_ints(task.sums + place(channel)) * task.unit;
    kernel::store(task.sums + place(channel), typename Lanes::Int{});
    if constexpr (kHasPorts) {
      if (task.port_noise != nullptr)
        input += Precision::from_floats(task.port_noise + size_t{channel} * task.port_noise_stride + first);
    } else if (task.noise[channel] != nullptr) {
      input += Precision::from_floats(task.noise[channel] + first);
    }
    if constexpr (Precision::is_double) {
      if (task.wide_sums != nullptr) {
        input += Precision::from_longs(task.wide_sums + place(channel)) * task.wide_unit;
        kernel::store(task.wide_sums + place(channel), typename Lanes::Long{});
      }
    }
    return input;
  }

  // Emits a spike for each lane of the mask, and returns whether there was any. Call it at most once.
  template <class Mask>
  SPIKEHELM_KERNEL bool fire(Mask spiking) const {
    uint32_t lanes = Lanes::bits(spiking);
    if (__builtin_expect(lanes == 0, 1)) return false;
    for (; lanes != 0; lanes &= lanes - 1) {
      const size_t neuron = first + kernel::lowest_bit(lanes);
      if (neuron < task.neurons) task.fired[fired++] = static_cast<uint16_t>(neuron);
    }
    return true;
  }

 private:
  static constexpr size_t kOwnRows = Model::kModel.variables.size();
  static constexpr size_t kRowsPerChannel = Model::kModel.channel_variables.size();

  SPIKEHELM_KERNEL size_t rows() const { return kOwnRows + kRowsPerChannel * channels(); }
  SPIKEHELM_KERNEL size_t place(uint32_t row) const { return size_t{row} * task.stride + first; }
  SPIKEHELM_KERNEL const Number* currents() const {
    if constexpr (Precision::is_double) {
      return task.double_current;
    } else {
      return task.current;
    }
  }
};

template <class Model, class Precision, uint32_t kChannels, bool kPerNeuron>
SPIKEHELM_PORTABLE uint32_t step_tile_as(const NeuronTask& given) {
  using Neurons = NeuronLanes<Model, Precision, kChannels, kPerNeuron>;
  static_assert(kChannels >= 1 && kChannels <= (Neurons::kHasPorts ? kMaxPorts : kMaxChannels));
  const NeuronTask task = given;  // a copy, which no store can alias
  typename Neurons::Real shared[Neurons::kCoefficients > 0 ? Neurons::kCoefficients : 1] = {};
  if constexpr (Neurons::kCopiesCoefficients && Neurons::kCoefficients > 0) {
#pragma GCC unroll 64
    for (uint32_t c = 0; c < Neurons::kCoefficients; ++c)
      shared[c] = Neurons::constant(Precision::read_one(task.coefficients + c, Neurons::kCoefficients));
  }
  uint32_t fired = 0;
  for (size_t first = 0; first < task.neurons; first += Precision::Lanes::width)
    Model::step(Neurons{task, shared, first, fired});
  return fired;
}

// Returns the number of neurons that fired.
template <class Model, class Precision, uint32_t kChannels = Model::kModel.channels,
          bool kMayMerge = Model::kModel.has(Role::merges_channels)>
SPIKEHELM_KERNEL uint32_t step_tile(const NeuronTask& task) {
  if constexpr (kMayMerge) {
    if (task.channels == 1) return step_tile<Model, Precision, 1, false>(task);
  }
  return task.per_neuron ? step_tile_as<Model, Precision, kChannels, true>(task)
                         : step_tile_as<Model, Precision, kChannels, false>(task);
}

}  // namespace spikehelm::dynamics

// One step of one tile's neurons, by exact integration.
//
// NEST adds the input due in step k to the currents at the end of step k. Here it is added at the start of
// step k + 1, which is the same arithmetic and gives every spike one more step to arrive.
#pragma once

#include "engine/kernel/lanes.h"

namespace spikehelm::kernel {

enum class Shape { exponential, alpha, delta };

// Excitatory and inhibitory input share one channel where their time constants are equal.
constexpr uint32_t kMaxChannels = 2;

// Potentials are relative to E_L.
enum Coefficient : uint32_t {
  kLeak,   // expm1(-dt / tau_m)
  kDrive,  // what I_e adds in a step
  kGain,   // what a current of 1 pA adds in a step
  kThreshold,
  kReset,
  kRefractorySteps,  // a whole number, which a float holds exactly
  kDecay,            // of a channel's currents; this and the next three are repeated for each channel
  kCurrentGain,
  kSlopeGain,
  kSlopeJump,
};
constexpr uint32_t kChannelCoefficients = 4;
constexpr uint32_t kCoefficientCount = kDecay + kMaxChannels * kChannelCoefficients;

// The state is rows of `stride` floats: these two, then each channel's current and, for alpha, its slope.
enum Variable : uint32_t { kPotential, kRefractoryLeft, kFirstCurrent };

constexpr uint32_t currents_per_channel(Shape shape) {
  return shape == Shape::alpha ? 2 : shape == Shape::exponential ? 1 : 0;
}

struct NeuronTask {
  Shape shape = Shape::exponential;
  uint32_t channels = 1;
  bool per_neuron = false;  // whether each coefficient is a row or one number
  const float* coefficients = nullptr;
  uint32_t neurons = 0, stride = 0;
  float dt_ms = 0;
  float* state = nullptr;
  int32_t* sums = nullptr;                // a row for each channel; read, then cleared
  float unit = 0;                         // the weight of a sum of 1
  const float* noise[kMaxChannels] = {};  // Poisson input, if any
  const float* current = nullptr;         // step currents and stimuli, if any
  uint16_t* fired = nullptr;              // receives the indices of the neurons that spike
};

// Subnormal numbers are slow and hardware flushes them in different ways, so decay ends here.
template <class L>
SPIKEHELM_KERNEL typename L::Float flush(typename L::Float x) {
  return L::magnitude(x) < 1e-20F ? typename L::Float{} : x;
}

template <class L, Shape kShape, uint32_t kChannels, bool kPerNeuron>
SPIKEHELM_PORTABLE uint32_t neuron_step_as(const NeuronTask& given) {
  using Float = typename L::Float;
  using Int = typename L::Int;
  const NeuronTask task = given;  // a copy, which no store can alias
  Float shared[kCoefficientCount] = {};
  if constexpr (!kPerNeuron) {
#pragma GCC unroll 16
    for (uint32_t c = 0; c < kCoefficientCount; ++c) shared[c] = splat<Float>(task.coefficients[c]);
  }
  const size_t stride = task.stride;
  uint32_t fired = 0;
  for (size_t i = 0; i < task.neurons; i += L::width) {
    const auto coefficient = [&](uint32_t c) {
      return kPerNeuron ? load<Float>(task.coefficients + c * stride + i) : shared[c];
    };
    const auto variable = [&](uint32_t v) { return task.state + v * stride + i; };

    const Float before = load<Float>(variable(kPotential));
    Float change = before * coefficient(kLeak) + coefficient(kDrive);
    if (task.current != nullptr) change += load<Float>(task.current + i) * coefficient(kGain);
#pragma GCC unroll 2
    for (uint32_t channel = 0; channel < kChannels; ++channel) {
      int32_t* sums = task.sums + channel * stride + i;
      Float input = L::to_float(load<Int>(sums)) * task.unit;
      store(sums, Int{});
      if (task.noise[channel] != nullptr) input += load<Float>(task.noise[channel] + i);

      const uint32_t own = channel * kChannelCoefficients;
      const uint32_t row = kFirstCurrent + channel * currents_per_channel(kShape);
      if constexpr (kShape == Shape::delta) {
        change += input;
      } else if constexpr (kShape == Shape::exponential) {
        const Float current = load<Float>(variable(row)) + input;
        change += current * coefficient(own + kCurrentGain);
        store(variable(row), flush<L>(current * coefficient(own + kDecay)));
      } else {
        const Float current = load<Float>(variable(row));
        const Float slope = load<Float>(variable(row + 1)) + input * coefficient(own + kSlopeJump);
        change += current * coefficient(own + kCurrentGain) + slope * coefficient(own + kSlopeGain);
        store(variable(row), flush<L>((current + slope * task.dt_ms) * coefficient(own + kDecay)));
        store(variable(row + 1), flush<L>(slope * coefficient(own + kDecay)));
      }
    }

    Float left = load<Float>(variable(kRefractoryLeft));
    const auto refractory = left > 0.0F;
    Float potential = flush<L>(before + (refractory ? Float{} : change));
    left -= refractory ? splat<Float>(1.0F) : Float{};
    const auto spiking = potential >= coefficient(kThreshold);
    if (uint32_t lanes = L::bits(spiking); __builtin_expect(lanes != 0, 0)) {
      potential = spiking ? coefficient(kReset) : potential;
      left = spiking ? coefficient(kRefractorySteps) : left;
      for (; lanes != 0; lanes &= lanes - 1) {
        const size_t neuron = i + lowest_bit(lanes);
        if (neuron < task.neurons) task.fired[fired++] = static_cast<uint16_t>(neuron);
      }
    }
    store(variable(kPotential), potential);
    store(variable(kRefractoryLeft), left);
  }
  return fired;
}

template <class L, Shape kShape, uint32_t kChannels>
SPIKEHELM_KERNEL uint32_t neuron_step_shaped(const NeuronTask& task) {
  return task.per_neuron ? neuron_step_as<L, kShape, kChannels, true>(task)
                         : neuron_step_as<L, kShape, kChannels, false>(task);
}

// Returns the number of neurons that fired.
template <class L>
SPIKEHELM_PORTABLE uint32_t neuron_step(const NeuronTask& task) {
  if (task.shape == Shape::delta) return neuron_step_shaped<L, Shape::delta, 1>(task);
  if (task.shape == Shape::alpha) {
    return task.channels == 1 ? neuron_step_shaped<L, Shape::alpha, 1>(task)
                              : neuron_step_shaped<L, Shape::alpha, 2>(task);
  }
  return task.channels == 1 ? neuron_step_shaped<L, Shape::exponential, 1>(task)
                            : neuron_step_shaped<L, Shape::exponential, 2>(task);
}

}  // namespace spikehelm::kernel

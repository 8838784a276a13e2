// One step of one tile's neurons, by exact integration.
//
// NEST adds the input due in step k to the currents at the end of step k. Here it is added at the start of
// step k + 1, which is the same arithmetic and gives every spike one more step to arrive.
#pragma once

#include "engine/kernel/reals.h"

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
// In double precision as many rows follow with the low parts, as they do after the coefficients.
enum Variable : uint32_t { kPotential, kRefractoryLeft, kFirstCurrent };

constexpr uint32_t currents_per_channel(Shape shape) {
  return shape == Shape::alpha ? 2 : shape == Shape::exponential ? 1 : 0;
}

constexpr uint32_t variable_count(Shape shape, uint32_t channels) {
  return kFirstCurrent + channels * currents_per_channel(shape);
}

struct NeuronTask {
  Shape shape = Shape::exponential;
  uint32_t channels = 1;
  bool per_neuron = false;  // whether each coefficient is a row or one number
  const float* coefficients = nullptr;
  uint32_t neurons = 0, stride = 0;
  double dt_ms = 0;
  float* state = nullptr;
  int32_t* sums = nullptr;                // a row for each channel; read, then cleared
  float unit = 0;                         // the weight of a sum of 1
  const float* noise[kMaxChannels] = {};  // Poisson input, if any
  const float* current = nullptr;         // step currents and stimuli, if any
  uint16_t* fired = nullptr;              // receives the indices of the neurons that spike

  bool doubles = false;                    // the rest is for double precision alone
  const double* double_current = nullptr;  // in place of `current`
  int64_t* wide_sums = nullptr;            // like `sums`, if there are wide weights
  double wide_unit = 0;
};

// Subnormal numbers are slow and hardware flushes them in different ways, so decay ends here.
template <class P>
SPIKEHELM_KERNEL typename P::Real flush(typename P::Real x) {
  return P::Lanes::magnitude(x) < 1e-20F ? typename P::Real{} : x;
}

// Takes what has arrived in one channel, for the neurons from `i` on.
template <class P>
SPIKEHELM_KERNEL typename P::Real take_input(const NeuronTask& task, uint32_t channel, size_t i) {
  const size_t place = channel * size_t{task.stride} + i;
  typename P::Real input = P::from_ints(task.sums + place) * task.unit;
  store(task.sums + place, typename P::Lanes::Int{});
  if (task.noise[channel] != nullptr) input += P::from_floats(task.noise[channel] + i);
  if constexpr (P::is_double) {
    if (task.wide_sums != nullptr) {
      input += P::from_longs(task.wide_sums + place) * task.wide_unit;
      store(task.wide_sums + place, typename P::Lanes::Long{});
    }
  }
  return input;
}

template <class P, Shape kShape, uint32_t kChannels, bool kPerNeuron>
SPIKEHELM_PORTABLE uint32_t neuron_step_as(const NeuronTask& given) {
  using Real = typename P::Real;
  using Number = typename P::Number;
  const NeuronTask task = given;  // a copy, which no store can alias
  Real shared[kCoefficientCount] = {};
  if constexpr (!kPerNeuron) {
#pragma GCC unroll 16
    for (uint32_t c = 0; c < kCoefficientCount; ++c)
      shared[c] = splat<Real>(P::read_one(task.coefficients + c, kCoefficientCount));
  }
  const size_t stride = task.stride, low = variable_count(kShape, kChannels) * stride;
  const auto dt_ms = static_cast<Number>(task.dt_ms);
  const Number* injected = nullptr;
  if constexpr (P::is_double) {
    injected = task.double_current;
  } else {
    injected = task.current;
  }
  uint32_t fired = 0;
  for (size_t i = 0; i < task.neurons; i += P::Lanes::width) {
    const auto coefficient = [&](uint32_t c) {
      return kPerNeuron ? P::read(task.coefficients + c * stride + i, kCoefficientCount * stride) : shared[c];
    };
    const auto get = [&](uint32_t v) { return P::read(task.state + v * stride + i, low); };
    const auto set = [&](uint32_t v, Real value) { P::write(task.state + v * stride + i, low, value); };

    const Real before = get(kPotential);
    Real change = before * coefficient(kLeak) + coefficient(kDrive);
    if (injected != nullptr) change += load<Real>(injected + i) * coefficient(kGain);
#pragma GCC unroll 2
    for (uint32_t channel = 0; channel < kChannels; ++channel) {
      const Real input = take_input<P>(task, channel, i);
      const uint32_t own = channel * kChannelCoefficients;
      const uint32_t row = kFirstCurrent + channel * currents_per_channel(kShape);
      if constexpr (kShape == Shape::delta) {
        change += input;
      } else if constexpr (kShape == Shape::exponential) {
        const Real current = get(row) + input;
        change += current * coefficient(own + kCurrentGain);
        set(row, flush<P>(current * coefficient(own + kDecay)));
      } else {
        const Real current = get(row);
        const Real slope = get(row + 1) + input * coefficient(own + kSlopeJump);
        change += current * coefficient(own + kCurrentGain) + slope * coefficient(own + kSlopeGain);
        set(row, flush<P>((current + slope * dt_ms) * coefficient(own + kDecay)));
        set(row + 1, flush<P>(slope * coefficient(own + kDecay)));
      }
    }

    Real left = get(kRefractoryLeft);
    const auto refractory = left > 0.0F;
    Real potential = flush<P>(before + (refractory ? Real{} : change));
    left -= refractory ? splat<Real>(Number{1}) : Real{};
    const auto spiking = potential >= coefficient(kThreshold);
    if (uint32_t lanes = P::Lanes::bits(spiking); __builtin_expect(lanes != 0, 0)) {
      potential = spiking ? coefficient(kReset) : potential;
      left = spiking ? coefficient(kRefractorySteps) : left;
      for (; lanes != 0; lanes &= lanes - 1) {
        const size_t neuron = i + lowest_bit(lanes);
        if (neuron < task.neurons) task.fired[fired++] = static_cast<uint16_t>(neuron);
      }
    }
    set(kPotential, potential);
    set(kRefractoryLeft, left);
  }
  return fired;
}

template <class P, Shape kShape, uint32_t kChannels>
SPIKEHELM_KERNEL uint32_t neuron_step_shaped(const NeuronTask& task) {
  return task.per_neuron ? neuron_step_as<P, kShape, kChannels, true>(task)
                         : neuron_step_as<P, kShape, kChannels, false>(task);
}

template <class P>
SPIKEHELM_KERNEL uint32_t neuron_step_in(const NeuronTask& task) {
  if (task.shape == Shape::delta) return neuron_step_shaped<P, Shape::delta, 1>(task);
  if (task.shape == Shape::alpha) {
    return task.channels == 1 ? neuron_step_shaped<P, Shape::alpha, 1>(task)
                              : neuron_step_shaped<P, Shape::alpha, 2>(task);
  }
  return task.channels == 1 ? neuron_step_shaped<P, Shape::exponential, 1>(task)
                            : neuron_step_shaped<P, Shape::exponential, 2>(task);
}

// Returns the number of neurons that fired.
template <class L>
SPIKEHELM_PORTABLE uint32_t neuron_step(const NeuronTask& task) {
  return task.doubles ? neuron_step_in<DoublePrecision<L>>(task) : neuron_step_in<SinglePrecision<L>>(task);
}

}  // namespace spikehelm::kernel

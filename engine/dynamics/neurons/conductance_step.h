// One step of the conductance-based neurons. Nearly always one series covers it.
#pragma once

#include "engine/dynamics/neuron_fault.h"
#include "engine/dynamics/neurons/conductance_substeps.h"

namespace spikehelm::dynamics::conductance {

// A neuron that has failed stays refractory, so that it costs no more sub-steps while the run ends.
constexpr float kStopped = 1e9F;

// NEST gives up at about the same values. The potential is relative to E_L.
constexpr float kLowestPotentialMv = -1000, kLargestAdaptationPa = 1e6F;

// What the series need to know of NeuronLanes.
template <class R, class L>
struct Numbers {
  using Real = R;
  using Lanes = L;
  using Number = kernel::NumberOf<R>;
  static constexpr bool is_double = sizeof(Number) == sizeof(double);
};
template <class Neurons>
using NumbersOf = Numbers<typename Neurons::Real, typename Neurons::Lanes>;

template <class Real>
struct Membrane {
  Real potential, adaptation, refractory_left;
};

// Gives the conductances and their slopes at the start of the step, and stores those at its end.
template <class K, class Neurons, class Real>
SPIKEHELM_KERNEL void step_conductances(const Neurons& n, Real (&g)[2], Real (&slope)[2]) {
  const auto flush = [](Real x) { return Neurons::Lanes::magnitude(x) < kLeastConductance ? Real{} : x; };
  SPIKEHELM_UNROLL
  for (uint32_t c = 0; c < 2; ++c) {
    const Real decay = n.coefficient(K::kDecay + c);
    g[c] = n.get(K::kConductance + c);
    if constexpr (K::kAlpha) {
      const Real input = n.take_input(c) * n.coefficient(K::kSlopeJump + c);
      slope[c] = c == 0 ? n.get(K::kSlope) + input : n.get(K::kSlope + 1) - input;
      n.set(K::kSlope + c, flush(slope[c] * decay));
      n.set(K::kConductance + c, flush((g[c] + slope[c] * n.dt_ms()) * decay));
    } else {
      g[c] = c == 0 ? g[c] + n.take_input(0) : g[c] - n.take_input(1);
      n.set(K::kConductance + c, flush(g[c] * decay));
    }
  }
}

template <class K, class Neurons, class Real>
SPIKEHELM_KERNEL MaskOf<Real> is_in_bounds(Real potential, Real adaptation) {
  using Lanes = typename Neurons::Lanes;
  if constexpr (K::kAdaptive)
    return potential >= kLowestPotentialMv && Lanes::magnitude(adaptation) <= kLargestAdaptationPa;
  return Lanes::magnitude(potential) < 1e30F;
}

// Repeats the step in sub-steps for the lanes of `chosen`, and emits their spikes and faults.
template <class K, class Neurons, class Real>
SPIKEHELM_KERNEL void subdivide(const Neurons& n, const Equations<Real> start, MaskOf<Real> chosen,
                                Membrane<Real>& end) {
  using Mask = MaskOf<Real>;
  Coefficients<K, Real> coefficients;
  SPIKEHELM_UNROLL
  for (uint32_t c = 0; c < K::kCoefficients; ++c) coefficients.values[c] = n.coefficient(c);
  const Mask running = chosen && end.refractory_left < kStopped / 2;
  const auto result = Substeps<K, NumbersOf<Neurons>>::run(coefficients, start, running);

  const Mask runaway = running && !is_in_bounds<K, Neurons>(result.potential, result.adaptation);
  const Mask twice = !runaway && result.spikes > 1, stiff = !runaway && result.unfinished;
  const Mask stopped = runaway || twice || stiff || (chosen && !running);
  end.potential = chosen ? result.potential : end.potential;
  if constexpr (K::kAdaptive) {
    const Mask spiking = !stopped && result.spikes > 0;
    n.fire(spiking);
    end.adaptation = chosen ? result.adaptation : end.adaptation;
    end.refractory_left = spiking ? n.coefficient(K::kRefractorySteps) : end.refractory_left;
  }
  if (Neurons::Lanes::bits(stopped) == 0) return;
  report_fault(n, runaway, FaultCause::runaway);
  report_fault(n, twice, FaultCause::fired_twice);
  report_fault(n, stiff, FaultCause::too_stiff);
  end = {stopped ? n.coefficient(K::kReset) : end.potential, stopped ? Real{} : end.adaptation,
         stopped ? n.constant(kStopped) : end.refractory_left};
}

// As in NEST, an adaptive neuron is reset at the time of its peak, and any other at the end of the step.
template <class K, class Neurons>
SPIKEHELM_KERNEL void step(const Neurons& n) {
  using Real = typename Neurons::Real;
  using Terms = Series<K, NumbersOf<Neurons>>;
  Real g[2], slope[2] = {};
  step_conductances<K>(n, g, slope);
  const Real left = n.get(K::kRefractoryLeft);
  const auto refractory = left > 0.0F;
  const Real potential = refractory ? n.coefficient(K::kReset) : n.get(K::kPotential);
  const Real adaptation = K::kAdaptive ? n.get(K::kAdaptation) : Real{};
  const Real gain = refractory ? Real{} : n.coefficient(K::kGain);

  Equations<Real> e = equations_of_step<K>(n, potential, adaptation, g, slope);
  e.gain = gain;
  Real tolerance = n.constant(Terms::kToleranceMv);
  if constexpr (K::kAdaptive) {
    e.spike_current = spike_current_at<K>(n, potential);
    tolerance += e.spike_current * (gain * Terms::kToleranceSteps);
  }
  Terms terms;
  terms.expand(e);
  Membrane<Real> end{Terms::at_end(terms.potential), Real{}, kernel::larger(left - 1.0F, Real{})};
  auto covered = terms.error(n.coefficient(K::kGain)) <= tolerance;
  if constexpr (K::kAdaptive) {
    end.adaptation = Terms::at_end(terms.adaptation);
    covered = covered && is_in_bounds<K, Neurons>(end.potential, end.adaptation) &&
              kernel::larger(potential, end.potential) <
                  kernel::smaller(highest_step_end<K>(n, potential), n.coefficient(K::kThreshold));
  } else {
    covered = covered && potential <= n.coefficient(K::kPeak);
  }
  if (__builtin_expect(Neurons::Lanes::bits(!covered) != 0, 0)) {
    Equations<Real> start = equations_of_step<K>(n, potential, adaptation, g, slope);
    start.gain = gain;
    subdivide<K>(n, start, !covered, end);
  }

  if constexpr (K::kAdaptive) {
    n.set(K::kAdaptation, n.flush(end.adaptation));
  } else if (const auto spiking = end.potential >= n.coefficient(K::kPeak); n.fire(spiking)) {
    end.potential = spiking ? n.coefficient(K::kReset) : end.potential;
    end.refractory_left = spiking ? n.coefficient(K::kRefractorySteps) : end.refractory_left;
  }
  n.set(K::kPotential, n.flush(end.potential));
  n.set(K::kRefractoryLeft, end.refractory_left);
}

}  // namespace spikehelm::dynamics::conductance

// The Taylor series of a conductance-based neuron's potential over an interval. Each term follows from those
// before it, so any order needs only one exponential, and the last terms tell the error.
#pragma once

#include "engine/dynamics/neurons/conductance.h"
#include "engine/kernel/lane_math.h"

namespace spikehelm::dynamics::conductance {

template <class Real>
using MaskOf = decltype(Real{} < Real{});

// The equations at the start of an interval. Rates are per interval, and potentials are relative to E_L.
template <class Real>
struct Equations {
  Real potential, adaptation;
  Real gain;  // the interval over C_m, or 0 while the potential is held
  Real leak, current;
  Real conductance[2], slope[2], decay_rate[2], reversal[2];
  Real spike_current, sharpness, coupling, adaptation_rate;

  // All but the spike current, in pA.
  SPIKEHELM_KERNEL Real linear_current() const {
    return (current - adaptation - leak * potential) +
           (conductance[0] * (reversal[0] - potential) + conductance[1] * (reversal[1] - potential));
  }
};

template <class K, class Precision>
struct Series {
  using Real = typename Precision::Real;
  using Number = typename Precision::Number;
  static constexpr uint32_t kOrder = Precision::is_double ? 7 : K::kAlpha ? 6 : 5;

  // The last term may be this large. The error is a small part of it.
  static constexpr Number kToleranceMv = Precision::is_double ? 1e-6 : 2e-3;
  // In the upswing of a spike, only the time that an error takes to make up counts. It is in steps.
  static constexpr Number kToleranceSteps = Precision::is_double ? 1e-6 : 1e-3;

  Real potential[kOrder + 1], adaptation[kOrder + 1];  // term k is for the power k of the time

  // Where `feedback` is 0, the currents stay those of the first potential.
  template <bool kHasFeedback = false>
  SPIKEHELM_KERNEL void expand(const Equations<Real>& e, Real feedback = Real()) {
    Real g[2] = {e.conductance[0], e.conductance[1]}, slope[2] = {e.slope[0], e.slope[1]};
    const Real force[2] = {e.reversal[0] - e.potential, e.reversal[1] - e.potential};
    Real total[kOrder], spike[kOrder],
        growth[kOrder];  // of all conductances, the spike current and its exponent
    potential[0] = e.potential;
    adaptation[0] = e.adaptation;
    total[0] = e.leak + g[0] + g[1];
    if constexpr (kHasFeedback) total[0] *= feedback;
    spike[0] = e.spike_current;
    Real current = e.linear_current();
    if constexpr (K::kAdaptive) current += spike[0];
    SPIKEHELM_UNROLL
    for (uint32_t k = 1; k <= kOrder; ++k) {
      const Number share = Number{1} / static_cast<Number>(k);
      potential[k] = current * (e.gain * share);
      if constexpr (K::kAdaptive)
        adaptation[k] = (e.coupling * potential[k - 1] - adaptation[k - 1]) * (e.adaptation_rate * share);
      if (k == kOrder) break;
      SPIKEHELM_UNROLL
      for (uint32_t c = 0; c < 2; ++c) {
        const Real factor = e.decay_rate[c] * -share;
        g[c] *= factor;
        if constexpr (K::kAlpha) {
          g[c] += slope[c] * share;
          slope[c] *= factor;
        }
      }
      total[k] = g[0] + g[1];
      if constexpr (kHasFeedback) total[k] *= feedback;
      if constexpr (K::kAdaptive) growth[k] = current * (e.gain * e.sharpness);
      // The newest term comes last in each sum, so that the rest need not wait for it.
      current = g[0] * force[0] + g[1] * force[1];
      if constexpr (K::kAdaptive) current -= adaptation[k];
      SPIKEHELM_UNROLL
      for (uint32_t j = 1; j <= k; ++j) current -= total[k - j] * potential[j];
      if constexpr (K::kAdaptive) {
        Real sum = growth[1] * spike[k - 1];
        SPIKEHELM_UNROLL
        for (uint32_t j = 2; j <= k; ++j) sum += growth[j] * spike[k - j];
        spike[k] = sum * share;
        current += spike[k];
      }
    }
  }

  // In mV. The term before the last guards against a last one that is small by chance. An error of the
  // adaptation lasts for many steps, and `gain` is that of one.
  SPIKEHELM_KERNEL Real error(Real gain) const {
    using Lanes = typename Precision::Lanes;
    Real mv =
        Lanes::magnitude(potential[kOrder]) + Lanes::magnitude(potential[kOrder - 1]) * Number{1.0 / 64};
    if constexpr (K::kAdaptive) mv += Lanes::magnitude(adaptation[kOrder]) * (gain * Number{16});
    return mv;
  }

  static SPIKEHELM_KERNEL Real at_end(const Real (&terms)[kOrder + 1]) {
    Real change = terms[1];
    SPIKEHELM_UNROLL
    for (uint32_t k = 2; k <= kOrder; ++k) change += terms[k];
    return terms[0] + change;
  }

  // `time` is a share of the interval.
  static SPIKEHELM_KERNEL Real at(const Real (&terms)[kOrder + 1], Real time) {
    Real value = terms[kOrder];
    SPIKEHELM_UNROLL
    for (uint32_t k = 1; k <= kOrder; ++k) value = value * time + terms[kOrder - k];
    return value;
  }

  SPIKEHELM_KERNEL Real speed_at(Real time) const {
    Real speed = potential[kOrder] * Number{kOrder};
    SPIKEHELM_UNROLL
    for (uint32_t k = 1; k < kOrder; ++k)
      speed = speed * time + potential[kOrder - k] * static_cast<Number>(kOrder - k);
    return speed;
  }
};

// Far below V_th it stays at a negligible value, so that none of its terms is subnormal.
template <class K, class Neurons, class Real>
SPIKEHELM_KERNEL Real spike_current_at(const Neurons& n, Real potential) {
  const Real exponent = (potential - n.coefficient(K::kOnset)) * n.coefficient(K::kSharpness);
  return n.coefficient(K::kSpikeCurrent) * kernel::lane_exp(kernel::larger(exponent, n.constant(-30)));
}

// A series that starts where the spike current is negligible does not foresee it, so it may not rise far into
// it.
template <class K, class Neurons, class Real>
SPIKEHELM_KERNEL Real highest_step_end(const Neurons& n, Real potential) {
  return kernel::smaller(
      kernel::larger(potential + n.coefficient(K::kLongestRise), n.coefficient(K::kQuietBelow)),
      n.coefficient(K::kPeak));
}

// `g` and `slope` are by channel, with the slope in nS/ms. The spike current is left out.
template <class K, class Neurons, class Real>
SPIKEHELM_KERNEL Equations<Real> equations_of_step(const Neurons& n, Real potential, Real adaptation,
                                                   const Real (&g)[2], const Real (&slope)[2]) {
  Equations<Real> e{potential, adaptation, n.coefficient(K::kGain), n.coefficient(K::kLeak),
                    n.coefficient(K::kCurrent) + n.current()};
  SPIKEHELM_UNROLL
  for (uint32_t c = 0; c < 2; ++c) {
    e.conductance[c] = g[c];
    if constexpr (K::kAlpha) e.slope[c] = slope[c] * n.dt_ms();
    e.decay_rate[c] = n.coefficient(K::kDecayRate + c);
    e.reversal[c] = n.coefficient(K::kReversal + c);
  }
  if constexpr (K::kAdaptive) {
    e.sharpness = n.coefficient(K::kSharpness);
    e.coupling = n.coefficient(K::kCoupling);
    e.adaptation_rate = n.coefficient(K::kAdaptationRate);
  }
  return e;
}

}  // namespace spikehelm::dynamics::conductance

// Takes conductance-based neurons through a step that one series cannot cover. Each lane has its own time,
// and its sub-steps follow from its own state alone.
#pragma once

#include "engine/dynamics/neurons/conductance_series.h"

namespace spikehelm::dynamics::conductance {

constexpr uint32_t kMostSubsteps = 16384;

// Below this many nS, or nS/ms, a conductance ends. A smaller one would give the series subnormal terms.
constexpr float kLeastConductance = 1e-12F;

// A neuron's coefficients, for code that does not depend on where they are kept.
template <class K, class Real>
struct Coefficients {
  Real values[K::kCoefficients];

  SPIKEHELM_KERNEL Real coefficient(uint32_t row) const { return values[row]; }
  static SPIKEHELM_KERNEL Real constant(kernel::NumberOf<Real> x) { return kernel::splat<Real>(x); }
};

template <class K, class Precision>
class Substeps {
 public:
  using Real = typename Precision::Real;
  using Number = typename Precision::Number;
  using Lanes = typename Precision::Lanes;
  using Mask = MaskOf<Real>;

  struct Result {
    Real potential, adaptation;
    Real spikes;      // of an adaptive neuron, which stops at its second
    Mask unfinished;  // after kMostSubsteps
  };

  // `start` has the equations of the whole step. Only the lanes of `chosen` have a result.
  static SPIKEHELM_RARE Result run(const Coefficients<K, Real>& n, const Equations<Real>& start,
                                   Mask chosen) {
    const Real one = n.constant(1), peak = n.coefficient(K::kPeak);
    Real time = chosen ? Real{} : one, gain = start.gain;
    Result now{start.potential, start.adaptation};
    for (uint32_t count = 0; count < kMostSubsteps && Lanes::bits(time < one) != 0; ++count) {
      const Mask active = time < one;
      Equations<Real> e = equations_at(n, start, time, now, gain);
      const Real rate = linear_rate(e), left = one - time;
      Move move = by_series(n, e, rate, left, now.potential);
      if constexpr (K::kAdaptive) {
        if (const Mask exploding = active && e.spike_current * e.gain * e.sharpness > Number{0.5};
            Lanes::bits(exploding) != 0)
          finish_upswing(n, e, rate, left, exploding, move);
        // A neuron that is set at or above its peak fires at once.
        const Mask above = now.potential >= peak && gain > 0;
        move = {above ? Real{} : move.length, above ? peak : move.potential,
                above ? now.adaptation : move.adaptation};
        const Mask spiking = active && gain > 0 && move.potential >= n.coefficient(K::kThreshold);
        move.potential = spiking ? n.coefficient(K::kReset) : move.potential;
        move.adaptation += spiking ? n.coefficient(K::kAdaptationJump) : Real{};
        gain = spiking && n.coefficient(K::kRefractorySteps) > 0 ? Real{} : gain;
        now.spikes += spiking ? one : Real{};
        now.adaptation = active ? move.adaptation : now.adaptation;
      }
      now.potential = active ? move.potential : now.potential;
      time = active && move.length < left && now.spikes < 2 ? time + move.length : one;
    }
    now.unfinished = time < one;
    return now;
  }

 private:
  using Terms = Series<K, Precision>;

  struct Move {
    Real length, potential, adaptation;
  };

  // Rates stay per step. The conductances are exact.
  static SPIKEHELM_KERNEL Equations<Real> equations_at(const Coefficients<K, Real>& n,
                                                       const Equations<Real>& start, Real time,
                                                       const Result& now, Real gain) {
    Equations<Real> e = start;
    e.potential = kernel::smaller(now.potential, n.coefficient(K::kPeak));
    e.adaptation = now.adaptation;
    e.gain = gain;
    SPIKEHELM_UNROLL
    for (uint32_t c = 0; c < 2; ++c) {
      const Real decay = kernel::lane_exp(e.decay_rate[c] * -time);
      if constexpr (K::kAlpha) {
        e.conductance[c] += e.slope[c] * time;
        e.slope[c] = Lanes::magnitude(e.slope[c] * decay) < kLeastConductance ? Real{} : e.slope[c] * decay;
      }
      e.conductance[c] *= decay;
      e.conductance[c] = Lanes::magnitude(e.conductance[c]) < kLeastConductance ? Real{} : e.conductance[c];
      // One that has ended must not shorten the sub-steps.
      e.decay_rate[c] = e.conductance[c] != 0 || e.slope[c] != 0 ? e.decay_rate[c] : Real{};
    }
    if constexpr (K::kAdaptive) e.spike_current = gain > 0 ? spike_current_at<K>(n, e.potential) : Real{};
    return e;
  }

  // A bound on how fast anything but the spike current relaxes.
  static SPIKEHELM_KERNEL Real linear_rate(const Equations<Real>& e) {
    Real rate = e.gain * (e.leak + Lanes::magnitude(e.conductance[0]) + Lanes::magnitude(e.conductance[1])) +
                kernel::larger(e.decay_rate[0], e.decay_rate[1]);
    if constexpr (K::kAdaptive) rate += e.adaptation_rate + e.gain * Lanes::magnitude(e.coupling);
    return rate;
  }

  // The series is made for an interval in which it is sure to converge, and followed as far as it is
  // accurate. `potential` may lie above that of the equations.
  static SPIKEHELM_KERNEL Move by_series(const Coefficients<K, Real>& n, Equations<Real> e, Real rate,
                                         Real left, Real potential) {
    Real tolerance = n.constant(Terms::kToleranceMv), ceiling = n.coefficient(K::kPeak);
    if constexpr (K::kAdaptive) {
      rate += e.spike_current * e.gain * e.sharpness * 4;
      tolerance += e.spike_current * e.gain * Terms::kToleranceSteps;
      ceiling = highest_step_end<K>(n, potential);
    }
    const Real length = rate * left > 2 ? 2 / rate : left;
    e.gain *= length;
    e.adaptation_rate *= length;
    SPIKEHELM_UNROLL
    for (uint32_t c = 0; c < 2; ++c) {
      e.slope[c] *= length;
      e.decay_rate[c] *= length;
    }
    Terms terms;
    terms.template expand<!K::kAdaptive>(e, potential < ceiling ? n.constant(1) : Real{});
    terms.potential[0] = potential;
    tolerance += Lanes::magnitude(terms.potential[1]) * Number{0x1p-24};

    Real share = accurate_share(terms.error(n.coefficient(K::kGain)), tolerance);
    Real end = Terms::at(terms.potential, share);
    if (const Mask crossing = potential < ceiling && end > ceiling; Lanes::bits(crossing) != 0) {
      share = crossing ? time_of(terms, ceiling, share, end) : share;
      end = crossing ? ceiling : end;
    }
    if constexpr (K::kAdaptive) return {length * share, end, Terms::at(terms.adaptation, share)};
    return {length * share, end, Real{}};
  }

  // Within 9% of the largest share whose error is tolerable, by halving the range of its logarithm.
  static SPIKEHELM_KERNEL Real accurate_share(Real error, Real tolerance) {
    const Mask whole = error <= tolerance;
    Real share = kernel::splat<Real>(Number{1});
    if (Lanes::bits(!whole) == 0) return share;
    shorten(share, error, tolerance, 0.0625);
    shorten(share, error, tolerance, 0.25);
    shorten(share, error, tolerance, 0.5);
    shorten(share, error, tolerance, 0.7071);
    shorten(share, error, tolerance, 0.8409);
    shorten(share, error, tolerance, 0.917);
    return whole ? share : share * static_cast<Number>(0.917);
  }

  static SPIKEHELM_KERNEL void shorten(Real& share, Real& error, Real tolerance, double factor) {
    double power = 1;
    SPIKEHELM_UNROLL
    for (uint32_t k = 0; k < Terms::kOrder; ++k) power *= factor;
    const Real smaller = error * static_cast<Number>(power);
    share = smaller > tolerance ? share * static_cast<Number>(factor) : share;
    error = smaller > tolerance ? smaller : error;
  }

  // When the potential reaches `level` on its way to `end`, by Newton's method from the secant.
  static SPIKEHELM_KERNEL Real time_of(const Terms& terms, Real level, Real share, Real end) {
    Real time = share * (level - terms.potential[0]) / (end - terms.potential[0]);
    const Real earliest = time * Number{0.125};
    for (int round = 0; round < (Precision::is_double ? 4 : 2); ++round) {
      time -= (Terms::at(terms.potential, time) - level) / terms.speed_at(time);
      time = kernel::smaller(kernel::larger(time, earliest), share);
    }
    return time;
  }

  // The spike current alone would take the potential to infinity in a known time. Where it dwarfs all else,
  // the rest is a correction of the first order, and the peak is reached in one move.
  static SPIKEHELM_KERNEL void finish_upswing(const Coefficients<K, Real>& n, const Equations<Real>& e,
                                              Real rate, Real left, Mask exploding, Move& move) {
    const Real width = n.coefficient(K::kLongestRise) * Number{0.5}, weakness = 1 / e.spike_current;
    const Real alone = width * weakness / e.gain;
    const Real exponent = (n.coefficient(K::kPeak) - e.potential) * e.sharpness;
    const Real beyond = kernel::lane_exp(-exponent);  // the share of that time which lies above the peak
    const Real other = e.linear_current() * weakness;
    const Real damping = (e.leak + e.conductance[0] + e.conductance[1]) * width * weakness;
    Real drift{};  // of the other currents in that time
    SPIKEHELM_UNROLL
    for (uint32_t c = 0; c < 2; ++c)
      drift += (e.slope[c] - e.conductance[c] * e.decay_rate[c]) * (e.reversal[c] - e.potential);
    drift *= alone * weakness;

    const Real small = Lanes::magnitude(other) + Lanes::magnitude(drift) + rate * alone;
    const Real length = alone * (1 - beyond - other / 2 + damping / 4 - drift / 6);
    const Real error = alone * small * (small / 3 + beyond * beyond * (1 + exponent));
    const Mask finishing =
        exploding && small < Number{0.25} && error < Terms::kToleranceSteps && length <= left;
    const Real area = e.potential * length + width * alone * (1 - beyond - exponent * beyond);
    const Real adaptation = e.adaptation + (e.coupling * area - e.adaptation * length) * e.adaptation_rate;
    move = {finishing ? kernel::larger(length, Real{}) : move.length,
            finishing ? n.coefficient(K::kPeak) : move.potential, finishing ? adaptation : move.adaptation};
  }
};

}  // namespace spikehelm::dynamics::conductance

// NEST's izhikevich:   dV/dt = 0.04 V^2 + 5 V + 140 - U + I_e + I,   dU/dt = a (b V - U)
//
// The model is defined by its steps, and for common parameters they are chaotic: a change of the last bit
// moves spikes within a second. So this keeps NEST's order of operations, and in double precision each number
// has a remainder that holds the 5 bits which two floats cannot.
#pragma once

#include <cmath>

#include "engine/dynamics/neuron_fault.h"
#include "engine/dynamics/neuron_model.h"
#include "engine/kernel/lane_math.h"
#include "engine/kernel/reals.h"

namespace spikehelm::dynamics {

struct Izhikevich {
  static constexpr Parameter kParameters[] = {
      {"a", "1/ms", 0.02},
      {"b", "", 0.2},
      {"c", "mV", -65, kAnySign, Role::reset},
      {"d", "mV/ms", 8},
      {"V_th", "mV", 30, kAnySign, Role::threshold},
      {"V_min", "mV", -limits::kMagnitude},
      {"V_m", "mV", -65},
      {"U_m", "mV/ms", -13},
      {"I_e", "pA", 0},
      {"consistent_integration", "", 1, kFraction, Role::flag},
      kTauMinus,
  };
  static constexpr Variable kVariables[] = {{"V_m", "mV"},
                                            {"U_m", "mV/ms"},
                                            {.name = "V_m_remainder", .unit = "mV", .internal = true},
                                            {.name = "U_m_remainder", .unit = "mV/ms", .internal = true}};
  enum Row : uint32_t { kPotential, kRecovery, kWholeRows };
  enum Coefficient : uint32_t {
    kStep,
    kRate,  // dt a
    kCoupling,
    kReset,
    kRecoveryJump,
    kFloor,
    kCurrent,
    kWithRemainder,  // those before it have theirs so many places further on
    kThreshold = 2 * kWithRemainder,
    kEuler,
    kCoefficients
  };

  static void prepare(const NeuronParameters& p, double dt_ms, std::span<double> c) {
    const double nest_dt_ms = std::round(dt_ms * 1000) * 0.001;  // NEST multiplies a count of microseconds
    c[kStep] = std::abs(nest_dt_ms - dt_ms) < 1e-12 ? nest_dt_ms : dt_ms;
    c[kRate] = c[kStep] * p["a"];
    c[kCoupling] = p["b"];
    c[kReset] = p["c"];
    c[kRecoveryJump] = p["d"];
    c[kFloor] = p["V_min"];
    c[kCurrent] = p["I_e"];
    for (uint32_t k = 0; k < kWithRemainder; ++k)
      c[kWithRemainder + k] = kernel::remainder_of_two_floats(c[k]);
    c[kThreshold] = p["V_th"];
    c[kEuler] = p["consistent_integration"];
  }

  // Without random input a neuron may be compared with NEST's spike for spike. The bounds on the step keep
  // the changes that a float drops below 0.001 mV/ms.
  static Sensitivity sensitivity(const PopulationSummary& cells) {
    const double memory_steps = 1 / (std::max(cells.parameters["a"].all.low, 1e-9) * cells.dt_ms);
    return {.loses_increments = !cells.random_input || cells.dt_ms < 0.05 || memory_steps > 4096,
            .distance_mv = 15,
            .memory_steps = memory_steps,
            .noisy = cells.random_input};
  }

  static constexpr NeuronModel kModel{.name = "izhikevich",
                                      .parameters = kParameters,
                                      .variables = kVariables,
                                      .weight_unit = "mV",
                                      .input_lag = 0,
                                      .coefficients = kCoefficients,
                                      .prepare = prepare,
                                      .sensitivity = sensitivity};

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    using Real = typename Neurons::Real;
    using Lanes = typename Neurons::Lanes;
    const Real before = get(n, kPotential), recovery = get(n, kRecovery), input = n.take_input(0);
    const Real dt = coefficient(n, kStep), first_slope = slope(n, before, recovery);
    Real v = before + (dt * first_slope + input), seen = before;
    // The scheme of Izhikevich's paper takes two half steps, with the input as a current.
    if (const auto halved = n.coefficient(kEuler) == 0.0F; Lanes::bits(halved) != 0) {
      const Real middle = before + dt * 0.5F * (first_slope + input);
      v = halved ? middle + dt * 0.5F * (slope(n, middle, recovery) + input) : v;
      seen = halved ? v : seen;
    }
    Real u = recovery + coefficient(n, kRate) * (coefficient(n, kCoupling) * seen - recovery);
    v = kernel::larger(v, coefficient(n, kFloor));

    const auto runaway = !(Lanes::magnitude(u) <= static_cast<float>(limits::kMagnitude));
    const auto spiking = v >= n.coefficient(kThreshold);
    if (__builtin_expect(Lanes::bits(runaway || spiking) != 0, 0)) {
      n.fire(spiking && !runaway);
      report_fault(n, runaway, FaultCause::runaway);
      v = runaway || spiking ? coefficient(n, kReset) : v;
      u = spiking ? u + coefficient(n, kRecoveryJump) : u;
      u = runaway ? Real{} : u;
    }
    set(n, kPotential, v);
    set(n, kRecovery, n.flush(u));
  }

 private:
  template <class Neurons>
  static constexpr bool kDouble = sizeof(typename Neurons::Number) == sizeof(double);

  template <class Neurons>
  static SPIKEHELM_KERNEL typename Neurons::Real coefficient(const Neurons& n, uint32_t row) {
    return kDouble<Neurons> ? n.coefficient(row) + n.coefficient(kWithRemainder + row) : n.coefficient(row);
  }

  template <class Neurons>
  static SPIKEHELM_KERNEL typename Neurons::Real get(const Neurons& n, uint32_t row) {
    return kDouble<Neurons> ? n.get(row) + n.get(kWholeRows + row) : n.get(row);
  }

  template <class Neurons, class Real>
  static SPIKEHELM_KERNEL void set(const Neurons& n, uint32_t row, Real value) {
    n.set(row, value);
    if constexpr (kDouble<Neurons>) n.set(kWholeRows + row, value - n.get(row));
  }

  template <class Neurons, class Real>
  static SPIKEHELM_KERNEL Real slope(const Neurons& n, Real v, Real u) {
    return static_cast<typename Neurons::Number>(0.04) * v * v + 5.0F * v + 140.0F - u + n.current() +
           coefficient(n, kCurrent);
  }
};

}  // namespace spikehelm::dynamics

// How a model of a neuron or a synapse describes its parameters and its state. Names, units and defaults are
// NEST's. nvcc compiles the headers of this folder, so they must not include fmt.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace spikehelm {

// Both ends are included.
struct Range {
  double low = 0, high = 0;
};

namespace limits {
constexpr double kMagnitude = 1e9;  // of a weight, current, potential or parameter
}

constexpr Range kAnySign = {-limits::kMagnitude, limits::kMagnitude};
constexpr Range kNotNegative = {0, limits::kMagnitude};
constexpr Range kFraction = {0, 1};
constexpr Range kPositive = {1 / limits::kMagnitude, limits::kMagnitude};

namespace dynamics {

// What a parameter means to code outside its model.
enum class Role {
  none,
  threshold,          // A neuron that starts above it fires in the first step.
  reset,              // It must lie below the threshold.
  refractory_period,  // It is limited in steps, and bounds the rate at which a neuron can fire.
  merges_channels,    // Where all parameters with this role are equal, one input channel serves for all.
  ignored,            // It has no effect, but SONATA files may give it.
  flag,               // It is true or false, and is held as 1 or 0.
  list_length,  // It has the name of a list, and counts the entries in use. They follow it in the schema.
};

struct Parameter {
  std::string_view name, unit;
  double default_value = 0;
  Range allowed = kAnySign;
  Role role = Role::none;
  std::string_view list;  // the name of NEST's list of numbers, if it is one entry of such a list
};

// Every neuron has it, as in NEST. Only the plastic synapses onto the neuron read it.
constexpr Parameter kTauMinus = {"tau_minus", "ms", 20, kPositive};

// Throws if the schema has no such parameter.
size_t place_in(std::span<const Parameter> schema, std::string_view name);

// One value for each parameter of a schema.
template <class Value>
struct ByParameter {
  std::span<const Parameter> schema;
  std::vector<Value> values;

  const Value& operator[](std::string_view name) const { return values[place_in(schema, name)]; }
};

// A state variable starts at the value of the parameter that has its name, or at zero if there is none.
struct Variable {
  std::string_view name, unit;
  std::string_view relative_to;  // a parameter that is subtracted from the stored value, if any

  // With an input_lag of 1, what a weight of 1 in a channel adds to the variable at once, if anything. Probes
  // need it to give NEST's values, which include the input that `step` has yet to take.
  double (*jump)(const ByParameter<double>& parameters, uint32_t channel) = nullptr;

  Range allowed = kAnySign;  // for `set`, unless a parameter has its name
  bool internal = false;     // it means nothing to users, so they cannot probe, record or set it
};

}  // namespace dynamics
}  // namespace spikehelm

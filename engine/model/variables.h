// The state variables of a population under the names that users know, and those that a run records.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

constexpr std::string_view kPotentialName = "V_m";

// One row of a tile's state, or the sum of a channel variable's rows.
struct StateVariable {
  std::string name;
  const dynamics::Variable* schema = nullptr;
  uint32_t row = 0;  // in the first channel, if it has one for each
  bool of_channels = false;
  std::optional<uint32_t> channel;  // empty for the sum over the channels
};

// The potential comes first. Empty for a model that has none. A channel variable X is called X_ex and X_in,
// or X_1, X_2 and so on for receptor ports. X is the sum of those if it is a current, or if they are merged.
std::vector<StateVariable> state_variables(const dynamics::NeuronModel& neuron, uint32_t channels);

// The same with every channel that the population could keep apart.
std::vector<StateVariable> possible_variables(const Population& population);

// The one of possible_variables() with this name. If there is none, letter case is ignored, and then it
// throws InputError.
StateVariable find_variable(const Population& population, std::string_view name);

// The variable that `set` means by this name, unless that is the name of a parameter or of nothing.
std::optional<StateVariable> find_settable_variable(const Population& population, std::string_view name);

// Whether each step works it out from other variables, so that its schema allows no value to be set.
inline bool is_derived(const StateVariable& variable) {
  return variable.schema->allowed.low > variable.schema->allowed.high;
}

// Whether NEST has added the input of a step to it before we do, so that it can be read only a step later.
bool is_read_late(const dynamics::NeuronModel& neuron, const StateVariable& variable);

// Whether the population records an excitatory or an inhibitory variable, and so cannot merge the two.
bool records_one_channel(const Population& population);

// Whether the population sums excitation and inhibition as one current, until an edit parts them.
bool merges_channels(const Model& model, uint32_t population);

// Adds a variable to those of the population's recorded neurons. Throws InputError if it has none of that
// name.
void add_recorded_variable(Population& population, std::string_view name);

// Says why a variable of one channel cannot be read while the channels are merged.
std::string explain_merged_channels(const Population& population, const StateVariable& variable);

struct RecordedVariable {
  std::string name, unit;
  bool late = false;  // whether what is read in a step is the value at the end of the step before
};

// The potential, and then the others in order of name. Empty if no neuron is recorded. The columns of a run's
// records are in order of these, then of population, and then of neuron.
std::vector<RecordedVariable> recorded_variables(const Model& model);
bool records(const Population& population, std::string_view variable);
uint64_t recorded_columns(const Model& model);

}  // namespace spikehelm

// A change of the model between two steps, by the program that holds a simulation. These functions say what
// carries over from the old network to the new one.
#pragma once

#include "engine/comm/communicator.h"
#include "engine/model/variables.h"
#include "engine/network/backend.h"

namespace spikehelm {

// One state variable of a population, by neuron. A NaN leaves that neuron as it is.
struct StateValues {
  std::string population, variable;
  std::vector<double> values;
};

struct Revision {
  Model model;                   // it begins with the populations that the simulation has
  std::optional<uint64_t> seed;  // for all that is drawn from now on
  std::vector<StateValues> states;
  bool restarts = false;     // whether it goes back to time 0, with no command in force
  bool keeps_branch = true;  // whether observers are told of that as of a rewind
};

void check_state_values(const Network& network, const StateValues& given);  // throws InputError

uint32_t find_population(const Model& model, const std::string& name);  // throws InputError

// Every rank gets the values of all neurons. Throws InputError for a variable that is read late.
std::vector<double> gather_state(const Network& network, const Backend& backend, const Placement& placement,
                                 const Communicator& world, uint32_t population, const std::string& variable);

// Throws InputError unless the tiles of `old` are the first of `next`, with neurons whose state carries over.
void check_populations_stay(const Network& old, const Network& next);

// For each projection of `next`, the one of `old` that has the same synapses, if any. Their weights and
// parameters may differ. All ranks call it, each with its own tiles.
using Predecessors = std::vector<std::optional<uint32_t>>;
Predecessors find_predecessors(const Network& old, const Network& next, std::span<const uint32_t> tiles,
                               const Communicator& world);

// A spike in flight is delivered through the synapses that there are when it falls due. If its synapses are
// replaced by others, it could arrive twice or never, so all ranks then throw InputError.
void check_spikes_in_flight(const Network& old, const Network& next, const Predecessors& predecessors,
                            std::span<const Spike> own_spikes, Step now, const Communicator& world);

// Gives a tile's variables the number of channels that `next` has, unless that takes more, and then `states`.
TileState revised_state(const Network& next, uint32_t tile, Variables variables,
                        std::span<const StateValues> states);

// Overwrites a tile's first plastic states with the old ones of the same synapses. Weights that the model
// gives anew stay.
void carry_plastic_states(const std::vector<Projection>& old, const Model& next,
                          const Predecessors& predecessors, PlasticStates before, PlasticStates& states);

}  // namespace spikehelm

// A run's model placed on other numbers of nodes, and the spikes that those would exchange.
#pragma once

#include <functional>

#include "engine/teaching/machine/profile.h"

namespace spikehelm {

struct Spread {
  struct PopulationShare {
    uint32_t population = 0;
    double share = 0;  // of its neurons
  };

  // Nodes at the end that hold nothing are left out.
  std::vector<std::vector<PopulationShare>> shares_by_node;
  double growth = 1;     // of every population, at equal rates and in-degrees
  double busiest_s = 0;  // the CPU time of a node, over the profile's stretch
};

// Throws InputError unless the profile has what the functions below need.
void check_spreadable(const RunProfile& profile);

// Whole tiles in the model's order, cut so that the costliest node costs as little as it can.
Spread spread_tiles(const RunProfile& profile, uint32_t nodes);

// A model `nodes` times as large, in the same order, cut into parts of exactly equal cost.
Spread spread_grown(const RunProfile& profile, uint32_t nodes);

// As `p2p` would: one message for each pair of nodes that a projection joins, even if it is empty. `spikes`
// is the mean of one exchange.
using SpikeMessage = std::function<void(uint32_t from, uint32_t to, double spikes)>;
void for_each_message(const RunProfile& profile, const Spread& spread, const SpikeMessage& use);

// A check of the model: the spikes that it predicts for the run's own placement, divided by those that the
// run recorded as needed. Empty if there were none.
std::optional<double> modelled_over_recorded(const RunProfile& profile);

}  // namespace spikehelm

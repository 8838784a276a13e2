// The synapses of one projection into one tile as plain numbers, for any rule.
#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "engine/model/synapse_list.h"
#include "engine/network/network.h"

namespace spikehelm {

struct PlainSynapse {
  uint32_t delay = 0;   // in steps, with the target's input_lag
  uint32_t target = 0;  // within the tile
  double weight = 0;    // at the start, and without the factor of an edit

  auto operator<=>(const PlainSynapse&) const = default;
};

// Gives the synapses of each source in turn. They are in order of delay, and in the same order on every rank
// and in every run, since checkpoints know a plastic weight by its place.
void for_each_plain_row(const Network& network, uint32_t projection, uint32_t tile,
                        std::vector<ListedSynapse> listed, const std::stop_token& stop,
                        const std::function<void(uint64_t synapses)>& begin,
                        const std::function<void(uint32_t source, std::span<const PlainSynapse>)>& use);

}  // namespace spikehelm

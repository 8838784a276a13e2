// A projection's synapses as users know them: between neurons in the model's order, with their present
// weights.
#pragma once

#include "engine/network/backend.h"
#include "engine/network/plain_rows.h"

namespace spikehelm {

struct PresentSynapse {
  uint32_t target = 0;
  uint32_t delay = 0;  // in steps
  double weight = 0;
};

using UsePresentRow = std::function<void(uint32_t source, std::span<const PresentSynapse>)>;

// Gives those into one tile, in the order of for_each_plain_row(). Static weights are drawn again, so it does
// not matter how they are stored. Without a back end, plastic weights are those of the start.
void for_each_present_row(const Network& network, const Backend* backend, uint32_t projection, uint32_t tile,
                          std::vector<ListedSynapse> listed, const UsePresentRow& use);

// The same for those of `tiles` that belong to the projection's target.
void for_each_present_row(const Network& network, const Backend* backend, uint32_t projection,
                          std::span<const uint32_t> tiles, const UsePresentRow& use);

// The exact number, for which a drawn projection needs only the lengths of its rows.
uint64_t count_synapses(const Network& network, uint32_t projection);

}  // namespace spikehelm

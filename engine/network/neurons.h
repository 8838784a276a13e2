// A tile's neurons in the form that kernel/neuron_step.h takes.
#pragma once

#include <span>
#include <vector>

#include "engine/base/aligned.h"
#include "engine/kernel/wide_weight.h"
#include "engine/network/network.h"

namespace spikehelm {

// All that changes in a tile, and so all that travels when it moves. Pending input is not part of it: that is
// rebuilt from recent spikes.
using TileState = AlignedVector<float>;

// The length of each row of a tile's state and sums.
uint32_t tile_stride(const Tile& tile);

uint32_t state_size(const Network& network, uint32_t tile);
uint32_t coefficient_count(const Network& network, uint32_t tile);

// A tile's sums are 32-bit slots: a row for each channel, and then, if it has wide weights, a row of twice
// the length for each channel.
uint32_t sum_count(const Network& network, uint32_t tile);
kernel::SumSlots sum_slots(const Network& network, uint32_t projection, uint32_t tile,
                           uint32_t first_of_tile);

TileState initial_state(const Network& network, uint32_t tile);

struct Coefficients {
  bool per_neuron = false;
  AlignedVector<float> values;
};

Coefficients make_coefficients(const Network& network, uint32_t tile);

// A neuron of a tile whose potential is recorded.
struct Probe {
  uint32_t index = 0, column = 0;
  double rest_mv = 0;

  float potential(float state) const { return static_cast<float>(rest_mv + state); }
};

// A neuron that is watched for a while, beside those that the model records. Its column follows theirs.
struct Watched {
  uint32_t population = 0, neuron = 0, column = 0;
};

// In order of index.
std::vector<Probe> make_probes(const Network& network, uint32_t tile, std::span<const Watched> watched = {});

}  // namespace spikehelm

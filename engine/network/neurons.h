// A tile's neurons in the form that dynamics/neuron_step.h takes.
#pragma once

#include <span>
#include <vector>

#include "engine/base/aligned.h"
#include "engine/kernel/wide_weight.h"
#include "engine/network/network.h"
#include "engine/protocol/command.h"

namespace spikehelm {

// All that changes in a tile, and so all that travels when it moves. Pending input is not part of it: that is
// rebuilt from recent spikes.
using TileState = AlignedVector<float>;

// The length of each row of a tile's state and sums.
uint32_t tile_stride(const Tile& tile);

uint32_t state_size(const Network& network, uint32_t tile);

// A tile's sums are 32-bit slots: a row for each channel, and then, if it has wide weights, a row of twice
// the length for each channel.
uint32_t sum_count(const Network& network, uint32_t tile);
kernel::SumSlots sum_slots(const Network& network, uint32_t projection, uint32_t tile,
                           uint32_t first_of_tile);

TileState initial_state(const Network& network, uint32_t tile);

// A tile's state as plain numbers, which outlasts an edit of its precision or of its parameters.
struct Variables {
  std::vector<std::vector<double>> rows;     // by row of the state, and then by neuron
  std::vector<std::vector<double>> offsets;  // what each row of NeuronModel::variables is relative to
};

Variables read_variables(const Network& network, uint32_t tile, const TileState& state);

// Rows that `variables` lacks start at zero. Each of `assigned` gives a variable a value, or its first one.
TileState write_variables(const Network& network, uint32_t tile, const Variables& variables,
                          std::span<const command::Assignment> assigned = {});

// One parameter of each of a tile's neurons, with the network's edits.
std::vector<double> values_in(const Network& network, uint32_t tile, std::string_view parameter);

// The bytes of a tile's state and coefficients.
uint64_t neuron_bytes(const Network& network, uint32_t tile);

AlignedVector<float> make_coefficients(const Network& network, uint32_t tile);

// A neuron that is watched for a while, beside those that the model records. Its column follows theirs.
struct Watched {
  uint32_t population = 0, neuron = 0, column = 0;
  uint32_t variable = 0;  // as in a ProbedNeuron
};

}  // namespace spikehelm

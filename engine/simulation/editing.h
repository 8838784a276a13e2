// Takes the state of a rank's tiles across an edit of the network. These functions call no MPI.
#pragma once

#include "engine/network/backend.h"
#include "engine/simulation/experiment.h"

namespace spikehelm {

// Puts `edits` into the network, and returns the tiles' states in the form that it then needs. A tile whose
// channel is split has its new channel's rows in `second_channels`.
std::map<uint32_t, TileState> edit_tiles(Network& network, const Backend& backend,
                                         std::span<const uint32_t> tiles, const Edits& edits,
                                         const Experiment::StateChange& change = {},
                                         const std::map<uint32_t, Variables>& second_channels = {});

// The same, but without the states that stay as they are.
std::map<uint32_t, TileState> edit_states(Network& network, const Backend& backend,
                                          std::span<const uint32_t> tiles, const Edits& edits,
                                          const Experiment::StateChange& change,
                                          const std::map<uint32_t, Variables>& second_channels = {});

void add_second_channel(Variables& merged, const Variables& second);

// Tiles with one merged input channel know only the sum of their excitatory and inhibitory currents. This
// finds the inhibitory part, by giving their recent input again to a copy that has both channels. `spikes`
// are those of their sources in the last Network::kept_steps().
std::map<uint32_t, Variables> find_second_channels(const Network& network, const Experiment& experiment,
                                                   const std::vector<uint32_t>& tiles,
                                                   std::vector<Spike> spikes, Step now);

}  // namespace spikehelm

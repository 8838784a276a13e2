// The synapses of one plastic projection into one tile, on the host. dynamics/synapse_step.h says what an
// event does to them.
#pragma once

#include <span>
#include <stop_token>

#include "engine/model/synapse_list.h"
#include "engine/network/network.h"
#include "engine/network/plastic_rule.h"
#include "engine/network/spike_history.h"
#include "engine/protocol/footprint.h"

namespace spikehelm {

PlasticRule make_plastic_rule(const Network& network, uint32_t projection);

// Tells the user of a weight beyond PlasticRule::largest.
std::string explain_runaway_weight(const Network& network, uint32_t projection);

struct PlasticBlock {
  // Draws the synapses in their first state. If asked to stop, it returns early with some missing.
  PlasticBlock(const Network& network, uint32_t projection, uint32_t tile, std::vector<ListedSynapse> listed,
               const std::stop_token& stop);

  // The rows of a source, which lie together.
  std::pair<uint32_t, uint32_t> rows_of(uint32_t source) const {
    uint32_t begin = first_rows[source >> source_shift];
    while (rows[begin].source < source) ++begin;
    uint32_t end = begin;
    while (rows[end].source == source) ++end;
    return {begin, end};
  }

  // After an edit, which may have changed tau_minus or a factor.
  void take_edits(const Network& network);

  // The result depends on the spikes up to `now` alone, and not on when the history was last pruned.
  PlasticState state(Step now) const;
  void restore(PlasticState state);  // throws InputError if it does not fit

  // Forgets the target's spikes that no synapse can need after `now`, if enough have been added to be worth
  // it.
  void prune(Step now);

  Bytes bytes() const;

  uint32_t projection = 0, tile = 0, longest_delay = 0;
  PlasticRule rule;
  std::vector<PlasticRow> rows;      // in order of source and delay, and then one that belongs to no source
  std::vector<uint32_t> first_rows;  // by source >> source_shift, so that it is no longer than the rows
  uint32_t source_shift = 0;
  std::vector<uint16_t> targets;  // by synapse

  // As in a PlasticState, but the weights are always there.
  std::vector<float> weights;
  std::vector<int64_t> last_steps;
  std::vector<float> variables;
  SpikeHistory history;

 private:
  std::vector<TargetSpike> needed_spikes(Step now) const;

  size_t pruned_size_ = 0;
};

// What a block is expected to hold, and how much of that is in its PlasticState.
struct PlasticForecast {
  double synapses = 0, rows = 0, spikes = 0;
  Bytes held;
  uint64_t saved_bytes = 0;
};

PlasticForecast predict_block(const Network& network, uint32_t projection, uint32_t tile);

// The sum of those saved_bytes for a tile.
uint64_t predict_plastic_state(const Network& network, uint32_t tile);

}  // namespace spikehelm

#include "engine/network/row_drawer.h"

#include "engine/kernel/wide_weight.h"
#include "engine/network/random.h"

namespace spikehelm {

using Choice = kernel::RowRule::Choice;

kernel::RowRule make_row_rule(const Network& network, uint32_t projection, uint32_t tile) {
  const uint64_t key = network.draw_key(projection, Purpose::row);
  const Tile& span = network.whole_of(tile);
  const TileOrigin origin = network.tiles().origin(tile);
  kernel::RowRule made{key, hash_words(key, Purpose::distinct),
                       network.tile_in_draws(projection, origin.whole), span.size, span.first};
  made.own_first = origin.offset;
  made.own_count = network.tiles()[tile].size;
  const Projection& rule = network.model().projections[projection];
  if (!drawn_by_source(rule)) return made;
  if (rule.source == rule.target && !rule.allow_autapses) made.self_count = span.size;
  if (rule.rule == Rule::all_to_all) {
    made.choice = Choice::all;
  } else if (rule.rule == Rule::one_to_one) {
    made.choice = Choice::same_index;
  } else if (rule.rule == Rule::pairwise_bernoulli || !rule.allow_multapses) {
    made.choice = Choice::distinct;
  }
  return made;
}

void RowDrawer::choose_targets(uint32_t source, uint32_t length, uint32_t* synapses) const {
  const kernel::RowRule rule = rule_;  // a copy, which no store can alias
  if (rule.choice == Choice::distinct) {
    kernel::DistinctTargets targets(rule, source, length);
    for (uint32_t i = 0; i < length; ++i) synapses[i] = kernel::with_target(synapses[i], targets.next());
  }
  for (uint32_t i = 0; i < length; ++i) synapses[i] = rule.aim(source, i, synapses[i]);
}

uint32_t RowDrawer::keep_own(uint32_t length, uint32_t* synapses, int32_t* wide_weights) const {
  const kernel::RowRule rule = rule_;  // a copy, which no store can alias
  uint32_t kept = 0;
  for (uint32_t i = 0; i < length; ++i) {
    const uint32_t synapse = synapses[i];
    synapses[kept] = rule.as_own(synapse);
    if (wide_weights != nullptr) wide_weights[kept] = wide_weights[i];
    kept += rule.is_own(synapse) ? 1 : 0;
  }
  return kept;
}

void draw_wide_weights(const Network& network, uint32_t projection, uint32_t tile, uint32_t source,
                       uint32_t length, int32_t* weights) {
  network.kernels().draw_words(make_row_rule(network, projection, tile).wide_weight_sequence(source), length,
                               reinterpret_cast<uint32_t*>(weights));
  const int32_t* const curve = network.weights(network.projection(projection).weights).values.data();
  for (int32_t& weight : std::span(weights, length))
    weight = kernel::wide_weight(curve, static_cast<uint32_t>(weight));
}

}  // namespace spikehelm

#include "engine/network/present_synapses.h"

#include "engine/model/counts.h"
#include "engine/network/listed_synapses.h"
#include "engine/network/row_reader.h"

namespace spikehelm {
namespace {

bool can_have_synapses(const Network& network, uint32_t projection) {
  return network.projection(projection).synapses > 0;
}

}  // namespace

void for_each_present_row(const Network& network, const Backend* backend, uint32_t projection, uint32_t tile,
                          std::vector<ListedSynapse> listed, const UsePresentRow& use) {
  const Projection& joined = network.model().projections[projection];
  const uint32_t lag = network.model().populations[joined.target].neuron->input_lag;
  const std::map<uint32_t, double>& factors = network.edits()[joined.target].weight_factors;
  const bool is_plastic = joined.synapse->plastic(), is_stored = is_plastic && backend != nullptr;
  const double factor = !is_plastic && factors.contains(joined.source) ? factors.at(joined.source) : 1;

  std::vector<uint32_t> targets(network.tiles()[tile].size);
  for (uint32_t i = 0; i < targets.size(); ++i)
    targets[i] = network.neuron_at(joined.target, network.tiles()[tile].first + i);
  std::vector<float> stored;
  size_t taken = 0;
  std::vector<PresentSynapse> present;
  for_each_plain_row(
      network, projection, tile, std::move(listed), {},
      [&](uint64_t synapses) {
        if (!is_stored) return;
        stored.reserve(synapses);
        backend->read_weights(projection, tile, 1, stored);
        if (stored.size() != synapses)
          fail("projection {} has {} weights for its {} synapses into tile {}", projection + 1, stored.size(),
               synapses, tile);
      },
      [&](uint32_t source_place, std::span<const PlainSynapse> row) {
        present.resize(row.size());
        for (size_t i = 0; i < row.size(); ++i) {
          // Adding zero makes a cut inhibitory weight 0 and not -0.
          present[i] = {targets[row[i].target], row[i].delay - lag,
                        (is_stored ? stored[taken++] : row[i].weight * factor) + 0.0};
        }
        use(network.neuron_at(joined.source, source_place), present);
      });
}

void for_each_present_row(const Network& network, const Backend* backend, uint32_t projection,
                          std::span<const uint32_t> tiles, const UsePresentRow& use) {
  if (!can_have_synapses(network, projection)) return;
  const Projection& joined = network.model().projections[projection];
  std::vector<uint32_t> own;
  std::ranges::copy_if(tiles, std::back_inserter(own),
                       [&](uint32_t tile) { return network.tiles()[tile].population == joined.target; });
  ListedSynapses listed(network, joined.is_listed() ? own : std::span<const uint32_t>(), {});
  for (const uint32_t tile : own)
    for_each_present_row(network, backend, projection, tile, listed.take(projection, tile), use);
}

uint64_t count_synapses(const Network& network, uint32_t projection) {
  if (!can_have_synapses(network, projection)) return 0;
  const Projection& joined = network.model().projections[projection];
  if (joined.rule != Rule::pairwise_bernoulli && !joined.spatial)
    return synapse_count(network.model(), joined);
  ListedSynapses listed(network, {}, {});
  uint64_t count = 0;
  const TileRange tiles = network.tiles().of_population(joined.target);
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile)
    count += RowReader(network, projection, tile, listed.take(projection, tile)).synapses();
  return count;
}

}  // namespace spikehelm

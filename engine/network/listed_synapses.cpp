#include "engine/network/listed_synapses.h"

#include "engine/network/space.h"
#include "engine/network/spatial_synapses.h"

namespace spikehelm {
namespace {

struct Stopped {};

// Calls use(projection, tile, synapses to make room for) for the lists into `tiles` that are not in memory.
void for_each_unread(const Network& network, std::span<const uint32_t> tiles, const auto& use) {
  constexpr double kMargin = 1.05;
  for (const uint32_t tile : tiles) {
    for (const uint32_t p : network.population(network.tiles()[tile].population).incoming) {
      const Projection& projection = network.model().projections[p];
      if (projection.rule != Rule::from_file || projection.listed->in_memory()) continue;
      const double sources = network.model().populations[projection.source].size;
      use(p, tile, static_cast<uint64_t>(kMargin * sources * network.mean_row_length(p, tile)));
    }
  }
}

// Gives each synapse of a list with places for its ends.
void for_each_placed(const Network& network, const Projection& projection, const auto& use) {
  const SheetLayout *sources = network.space().layout(projection.source),
                    *targets = network.space().layout(projection.target);
  if (sources == nullptr && targets == nullptr) return projection.listed->for_each(use);
  projection.listed->for_each([&](ListedSynapse synapse) {
    if (sources != nullptr) synapse.source = sources->places[synapse.source];
    if (targets != nullptr) synapse.target = targets->places[synapse.target];
    use(synapse);
  });
}

}  // namespace

ListedSynapses::ListedSynapses(const Network& network, std::span<const uint32_t> tiles,
                               const std::stop_token& stop)
    : network_(network), stop_(stop) {
  for_each_unread(network, tiles,
                  [&](uint32_t p, uint32_t tile, uint64_t count) { read_[p][tile].reserve(count); });
  try {
    for (auto& entry : read_) {
      const Projection& projection = network.model().projections[entry.first];
      for_each_placed(network, projection, [&](const ListedSynapse& synapse) {
        if (stop.stop_requested()) throw Stopped();
        const auto own = entry.second.find(network.tiles().tile_of(projection.target, synapse.target));
        if (own != entry.second.end()) own->second.push_back(synapse);
      });
    }
  } catch (const Stopped&) {
    for_each_unread(network, tiles, [&](uint32_t p, uint32_t tile, uint64_t) { read_[p][tile].clear(); });
  }
}

uint64_t ListedSynapses::predict_bytes(const Network& network, std::span<const uint32_t> tiles) {
  uint64_t synapses = 0;
  for_each_unread(network, tiles, [&](uint32_t, uint32_t, uint64_t count) { synapses += count; });
  return synapses * sizeof(ListedSynapse);
}

std::vector<ListedSynapse> ListedSynapses::take(uint32_t projection, uint32_t tile) {
  const Projection& rule = network_.model().projections[projection];
  if (rule.spatial) return draw_spatial_synapses(network_, projection, tile, stop_);
  if (rule.rule != Rule::from_file) return {};
  if (!rule.listed->in_memory()) return std::move(read_.at(projection).at(tile));
  std::vector<ListedSynapse> own;
  for_each_placed(network_, rule, [&own, span = network_.tiles()[tile]](const ListedSynapse& synapse) {
    if (synapse.target - span.first < span.size) own.push_back(synapse);
  });
  return own;
}

}  // namespace spikehelm

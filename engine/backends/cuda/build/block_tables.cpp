#include "engine/backends/cuda/build/block_tables.h"

#include "engine/backends/cuda/build/lengths.h"
#include "engine/network/row_drawer.h"

namespace spikehelm::cuda {
namespace {

// Tables laid end to end, each only once.
template <class T>
struct Joined {
  std::vector<T> values;
  std::map<uint32_t, uint32_t> offsets;

  uint32_t offset_of(uint32_t id, const std::vector<T>& table) {
    const auto [entry, is_new] = offsets.try_emplace(id, values.size());
    if (is_new) values.insert(values.end(), table.begin(), table.end());
    return entry->second;
  }
};

}  // namespace

BlockTables::BlockTables(const BuildContext& context, const RowPlan& plan, RowKind kind) {
  const Network& network = context.network;
  std::vector<BlockView> views;
  std::vector<uint32_t> first_view;
  std::vector<LengthJob> jobs;
  Joined<int32_t> weights;
  Joined<uint32_t> delays;
  uint64_t lengths = 0;
  for (const auto& [source, blocks] : plan) {
    first_view.resize(source + 1, views.size());
    most_blocks_ = std::max<uint32_t>(most_blocks_, blocks.size());
    for (const PlannedBlock& block : blocks) {
      const Network::ProjectionFacts& facts = network.projection(block.projection);
      const DelayTable& delay_table = network.delays(facts.delays);
      views.push_back({make_row_rule(network, block.projection, block.tile), lengths, block.sums,
                       weights.offset_of(facts.weights, network.weights(facts.weights).values),
                       delays.offset_of(facts.delays, delay_table.steps), delay_table.mask(), facts.wide});
      if (kind != RowKind::by_source) continue;
      jobs.push_back({block.projection, block.tile, network.tiles().of_population(source), lengths});
      lengths += network.model().populations[source].size;
    }
  }
  first_view.resize(network.model().populations.size() + 1, views.size());

  const Queue& queue = context.queue;
  views_ = queue.upload(views);
  first_view_ = queue.upload(first_view);
  weights_ = queue.upload(weights.values);
  delays_ = queue.upload(delays.values);
  lengths_ = queue.zeroed<uint32_t>(lengths);
  add_row_lengths(context, jobs, lengths_.span());
  const Array<uint64_t> sum = queue.zeroed<uint64_t>(1);
  queue.launch(SumLengths{lengths_.span(), sum.span()}, lengths);
  synapses_ = queue.download(sum.span())[0];
}

}  // namespace spikehelm::cuda

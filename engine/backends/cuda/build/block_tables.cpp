#include "engine/backends/cuda/build/block_tables.h"

#include "engine/backends/cuda/build/lengths.h"
#include "engine/network/row_drawer.h"
#include "engine/network/row_lengths.h"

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

// Copies the lengths that are known, with one copy for each stretch of blocks. Returns the other jobs.
std::vector<LengthJob> copy_known(const BuildContext& context, std::span<const LengthJob> jobs,
                                  const KnownLengths& known, Span<uint32_t> lengths) {
  const Model& model = context.network.model();
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> firsts;  // by projection and tile
  for (uint64_t first = 0; const auto& [source, blocks] : known.plan) {
    for (const PlannedBlock& block : blocks)
      firsts[{block.projection, block.tile}] = std::exchange(first, first + model.populations[source].size);
  }
  struct Stretch {
    uint64_t from = 0, to = 0, size = 0;
  };
  std::vector<Stretch> stretches;
  std::vector<LengthJob> unknown;
  for (const LengthJob& job : jobs) {
    const auto found = firsts.find({job.projection, job.tile});
    if (found == firsts.end()) {
      unknown.push_back(job);
      continue;
    }
    if (stretches.empty() || stretches.back().from + stretches.back().size != found->second ||
        stretches.back().to + stretches.back().size != job.first_length)
      stretches.push_back({found->second, job.first_length});
    stretches.back().size += model.populations[model.projections[job.projection].source].size;
  }
  for (const auto& [from, to, size] : stretches)
    context.queue->copy(lengths.address + to, known.lengths.address + from, size * sizeof(uint32_t));
  return unknown;
}

// A part of a split tile has the lengths of the whole, so each of its blocks is summed by itself.
uint64_t count_synapses(const BuildContext& context, std::span<const LengthJob> jobs,
                        Span<uint32_t> lengths) {
  const Queue& queue = context.queue;
  if (!context.network.has_split_tiles()) {
    const Array<uint64_t> sum = queue.zeroed<uint64_t>(1);
    queue.launch(SumLengths{lengths, sum.span()}, lengths.size);
    return queue.download(sum.span())[0];
  }
  const Array<uint64_t> sums = queue.zeroed<uint64_t>(jobs.size());
  for (size_t j = 0; j < jobs.size(); ++j) {
    const uint64_t size =
        (j + 1 < jobs.size() ? jobs[j + 1].first_length : lengths.size) - jobs[j].first_length;
    queue.launch(SumLengths{lengths.part(jobs[j].first_length, size), sums.span().part(j, 1)}, size);
  }
  uint64_t synapses = 0;
  for (size_t j = 0; const uint64_t sum : queue.download(sums.span()))
    synapses += share_of_synapses(context.network, jobs[j++].tile, sum);
  return synapses;
}

}  // namespace

BlockTables::BlockTables(const BuildContext& context, const RowPlan& plan, RowKind kind,
                         const KnownLengths& known) {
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
  add_row_lengths(context, copy_known(context, jobs, known, lengths_.span()), lengths_.span());
  synapses_ = count_synapses(context, jobs, lengths_.span());
}

}  // namespace spikehelm::cuda

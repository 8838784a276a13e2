#include <numeric>
#include <set>

#include "engine/backends/cuda/build/stored_rows.h"
#include "engine/network/listed_synapses.h"
#include "engine/network/row_reader.h"

namespace spikehelm::cuda {
namespace {

// Stored synapses on their way to the device.
struct HostSynapses {
  SynapseFormat format;
  std::vector<PackedSynapse> packed;
  std::vector<uint8_t> high_places;

  void reserve(uint64_t count) {
    packed.reserve(count);
    if (format.has_high_places) high_places.reserve(count);
  }

  void add(const Synapse& synapse) {
    packed.push_back(format.packed(synapse));
    if (format.has_high_places) high_places.push_back(format.high_place(synapse));
  }
};

class BlockReader {
 public:
  BlockReader(const Network& network, const PlannedBlock& block, ListedSynapses& listed)
      : network_(network),
        block_(block),
        reader_(network, block.projection, block.tile, listed.take(block.projection, block.tile)) {}

  uint64_t synapses() const { return reader_.synapses(); }

  void append_row(uint32_t source, HostSynapses& synapses) {
    if (reader_.source() != source) return;
    const uint32_t p = block_.projection;
    const Network::ProjectionFacts& facts = network_.projection(p);
    if (network_.model().projections[p].is_listed()) {
      for (const ListedSynapse& listed : reader_.take_listed()) {
        synapses.add({block_.sums, listed.target - network_.tiles()[block_.tile].first,
                      network_.delay_steps(p, listed.delay_ms), network_.encode_weight(p, listed.weight),
                      facts.wide});
      }
      return;
    }
    const WeightTable& weights = network_.weights(facts.weights);
    const DelayTable& delays = network_.delays(facts.delays);
    const uint32_t length = reader_.length();
    words_.resize(length + RowDrawer::kOverrun);
    if (facts.wide) wide_weights_.resize(words_.size());
    reader_.take_drawn(words_.data(), facts.wide ? wide_weights_.data() : nullptr);
    for (uint32_t i = 0; i < length; ++i) {
      synapses.add({block_.sums, kernel::target_of(words_[i]),
                    delays.steps[kernel::delay_code_of(words_[i]) & delays.mask()],
                    facts.wide ? wide_weights_[i] : weights.values[kernel::weight_code_of(words_[i])],
                    facts.wide});
    }
  }

 private:
  const Network& network_;
  PlannedBlock block_;
  RowReader reader_;
  std::vector<uint32_t> words_;
  std::vector<int32_t> wide_weights_;
};

// The synapses of one source population, row after row. It also writes those rows' lengths.
HostSynapses read_rows(const Network& network, const RowOrder& order, const RowPlan::value_type& planned,
                       ListedSynapses& listed, SynapseFormat format, std::span<uint64_t> lengths) {
  std::vector<BlockReader> readers;
  uint64_t total = 0;
  for (const PlannedBlock& block : planned.second)
    total += readers.emplace_back(network, block, listed).synapses();
  HostSynapses synapses{format};
  synapses.reserve(total);
  const TileRange tiles = network.tiles().of_population(planned.first);
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
    for (uint32_t i = 0; i < network.tiles()[tile].size; ++i) {
      const size_t before = synapses.packed.size();
      for (BlockReader& reader : readers) reader.append_row(network.tiles()[tile].first + i, synapses);
      lengths[order.first_row[tile] + i] = synapses.packed.size() - before;
    }
  }
  return synapses;
}

}  // namespace

StoredRows copy_from_host(const BuildContext& context, const RowOrder& order, const RowPlan& plan,
                          SynapseFormat format) {
  const std::vector<RowPlan::value_type> sources(plan.begin(), plan.end());
  std::set<uint32_t> tiles;
  for (const auto& [source, blocks] : plan) {
    for (const PlannedBlock& block : blocks) {
      if (context.network.model().projections[block.projection].listed) tiles.insert(block.tile);
    }
  }
  ListedSynapses listed(context.network, std::vector(tiles.begin(), tiles.end()), context.stop);
  std::vector<uint64_t> starts(order.rows);
  std::vector<HostSynapses> parts(sources.size());
  context.in_parallel(parts.size(), [&](size_t s) {
    parts[s] = read_rows(context.network, order, sources[s], listed, format, starts);
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint64_t{0});

  StoredRows rows{context.queue.upload(starts), {context.queue.device(), format, starts.back()}};
  for (uint64_t next = 0; const HostSynapses& part : parts) {
    context.queue->copy(rows.synapses.packed.address() + next, part.packed.data(),
                        part.packed.size() * sizeof(PackedSynapse));
    if (format.has_high_places)
      context.queue->copy(rows.synapses.high_places.address() + next, part.high_places.data(),
                          part.high_places.size());
    next += part.packed.size();
  }
  return rows;
}

}  // namespace spikehelm::cuda

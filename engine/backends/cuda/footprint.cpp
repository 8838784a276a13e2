#include "engine/backends/cuda/footprint.h"

#include <cmath>
#include <set>

#include "engine/backends/cuda/build/row_index.h"
#include "engine/backends/cuda/run/plastic_synapses.h"
#include "engine/network/listed_synapses.h"
#include "engine/network/tile_probes.h"

namespace spikehelm::cuda {
namespace {

// Expected counts of one set of rows.
struct RowCounts {
  uint64_t rows = 0, own_rows = 0, used_rows = 0, lengths = 0, synapses = 0, largest_block = 0;
  uint64_t table_bytes = 0, spatial_synapses = 0;
};

RowCounts count(const Network& network, std::span<const uint32_t> tiles, const RowPlan& plan, RowKind kind) {
  RowCounts counts{count_rows(network, plan)};
  for (const uint32_t tile : tiles) {
    if (plan.contains(network.tiles()[tile].population)) counts.own_rows += network.tiles()[tile].size + 1;
  }
  std::set<uint32_t> weights, delays;
  for (const auto& [source, blocks] : plan) {
    const uint32_t sources = network.model().populations[source].size;
    double row_length = 0;
    for (const PlannedBlock& block : blocks) {
      const double length = network.mean_row_length(block.projection, block.tile);
      row_length += length;
      counts.largest_block = std::max<uint64_t>(counts.largest_block, std::llround(length * sources));
      if (network.model().projections[block.projection].spatial)
        counts.spatial_synapses += std::llround(length * sources);
      if (kind == RowKind::listed) continue;
      const Network::ProjectionFacts& facts = network.projection(block.projection);
      counts.table_bytes += sizeof(BlockView);
      if (weights.insert(facts.weights).second)
        counts.table_bytes += bytes_of(network.weights(facts.weights).values);
      if (delays.insert(facts.delays).second)
        counts.table_bytes += bytes_of(network.delays(facts.delays).steps);
    }
    counts.lengths += blocks.size() * sources;
    counts.synapses += std::llround(row_length * sources);
    counts.used_rows += std::llround(-std::expm1(-row_length) * sources);
  }
  return counts;
}

void add_index(const RowCounts& counts, uint64_t tiles, MemoryLevel level, Footprint& need) {
  const uint64_t starts = counts.rows * sizeof(uint64_t), first_rows = tiles * sizeof(uint32_t);
  need.device.index += first_rows;
  if (!RowIndex::on_host(level)) {
    need.device.index += level == MemoryLevel::full ? counts.rows * sizeof(RowSpan) : starts;
    return;
  }
  need.device.index += counts.own_rows * sizeof(uint64_t);
  need.host.index += first_rows;
  if (level == MemoryLevel::direct) {
    need.host.index += starts;
  } else {
    need.host.index += counts.used_rows * (sizeof(uint32_t) + sizeof(uint64_t));
    need.host_scratch = std::max(need.host_scratch, starts);
  }
}

bool is_redrawn(RowKind kind, MemoryLevel level) {
  return level == MemoryLevel::procedural && kind == RowKind::by_source;
}

// Expected sizes of the rows of one kind into some tiles.
struct RowSizes {
  RowSizes(const Network& network, std::span<const uint32_t> tiles, RowKind kind) {
    const RowPlan plan = plan_rows(network, tiles, kind);
    counts = count(network, tiles, plan, kind);
    synapses = counts.synapses * choose_format(network, tiles, plan, SynapseFormat::kLowBits).bytes();
    starts = counts.rows * sizeof(uint64_t);
    lengths = counts.lengths * sizeof(uint32_t) + counts.table_bytes;
  }

  RowCounts counts;
  uint64_t synapses = 0, starts = 0, lengths = 0;  // in bytes
};

struct Scratch {
  uint64_t host = 0, device = 0;
};

Scratch drawing_scratch(const Network& network, std::span<const uint32_t> tiles, const RowSizes& size,
                        RowKind kind, bool build_on_host) {
  if (kind == RowKind::listed) {
    return {ListedSynapses::predict_bytes(network, tiles) +
            size.counts.spatial_synapses * sizeof(ListedSynapse) + size.synapses + size.starts};
  }
  if (build_on_host || network.has_split_tiles()) return {size.synapses + size.starts};
  if (kind == RowKind::by_source) return {0, size.lengths};
  return {0, size.starts + 2 * size.counts.largest_block * sizeof(uint64_t) + size.counts.table_bytes};
}

// The arriving tiles' rows are drawn first, and last until they have been joined with those that stay.
Scratch moving_scratch(const Network& network, const Kept& kept, std::span<const uint32_t> arriving,
                       const RowSizes& size, RowKind kind, bool build_on_host) {
  const RowSizes drawn(network, arriving, kind);
  const Scratch drawing = drawing_scratch(network, arriving, drawn, kind, build_on_host);
  // The new rows are allocated only after the drawing has ended.
  const uint64_t beyond_new_rows = drawing.device - std::min(drawing.device, size.synapses);
  const uint64_t old_starts = count_rows(network, plan_rows(network, kept.tiles, kind)) * sizeof(uint64_t);
  return {std::max(drawing.host, kept.level_of_tiles == MemoryLevel::searched ? old_starts : 0),
          drawn.synapses + drawn.starts + std::max(beyond_new_rows, old_starts + size.starts)};
}

void add_rows(const Network& network, const Share& share, RowKind kind, const Kept& kept, bool build_on_host,
              Footprint& need) {
  const RowSizes size(network, share.tiles, kind);
  if (size.counts.rows == 0) return;
  if (is_redrawn(kind, share.level)) {
    need.device.index += size.lengths;
    return;
  }
  add_index(size.counts, network.tiles().size(), share.level, need);
  Scratch scratch;
  if (!kept.level || is_redrawn(kind, *kept.level)) {
    need.device.synapses += size.synapses;
    const TileChange change(kept.tiles, share.tiles);
    const bool copies =
        !is_redrawn(kind, kept.level_of_tiles) && !plan_rows(network, change.staying, kind).empty();
    scratch = copies ? moving_scratch(network, kept, change.arriving, size, kind, build_on_host)
                     : drawing_scratch(network, share.tiles, size, kind, build_on_host);
    if (kept.level) scratch.device = 0;  // the procedural level lends its tables
  }
  const bool keeps_starts = share.level == MemoryLevel::starts || share.level == MemoryLevel::procedural;
  need.host_scratch = std::max(need.host_scratch, scratch.host);
  need.device_scratch = std::max(need.device_scratch, scratch.device + (keeps_starts ? 0 : size.starts));
}

void add_tiles(const Network& network, std::span<const uint32_t> tiles, Footprint& need) {
  const BufferSizes size(network, tiles);
  need.device.buffers += size.ring_length * size.ring_width * sizeof(int32_t) + size.log * sizeof(Spike);
  need.device.index += network.tiles().size() * sizeof(SourceTile);
  for (const uint32_t tile : tiles) {
    const Tile& span = network.tiles()[tile];
    const Population& population = network.model().populations[span.population];
    const auto part_of = [&](uint64_t all) { return all * span.size / population.size; };
    need.device.state += neuron_bytes(network, tile) + sizeof(TileView) +
                         part_of(population.input_spikes.size()) * sizeof(TimedNeuron);
    need.host.buffers += part_of(population.recorded_neurons.size() *
                                 probes_per_neuron(network, span.population) * kLongestAdvance) *
                         sizeof(float);
  }
  // Every rank has the currents of all populations, with a table for each that has steps or a sine.
  for (const Population& population : network.model().populations) {
    for (const Current& current : population.currents) {
      const bool tabulated = !current.amplitude_times_ms.empty() || current.frequency_hz > 0;
      need.device.state += sizeof(CurrentView) + (tabulated ? 2 * sizeof(double) * kLongestAdvance : 0);
    }
  }
  need.host_scratch = std::max(need.host_scratch, 2 * need.device.state);
}

// The host holds one block for each of its threads, until that has been uploaded.
void add_plastic(const Network& network, std::span<const uint32_t> tiles, const Kept& kept, uint32_t threads,
                 Footprint& need) {
  uint64_t largest = 0, drawn = 0;
  std::vector<uint32_t> with_lists;
  for (const uint32_t tile : tiles) {
    bool has_list = false;
    for (const uint32_t p : network.population(network.tiles()[tile].population).plastic_incoming) {
      need.device.index += sizeof(PlasticView);
      if (std::ranges::binary_search(kept.tiles, tile)) continue;
      const Bytes held = predict_block(network, p, tile).held;
      need.device.synapses += held.synapses;
      need.device.index += held.index - sizeof(PlasticBlock);
      largest = std::max(largest, held.synapses + held.index);
      drawn += held.synapses + held.index;
      has_list = has_list || network.model().projections[p].is_listed();
    }
    if (has_list) with_lists.push_back(tile);
  }
  const uint64_t log = BufferSizes(network, tiles).log;
  need.device.buffers += RecentSpikes::predict_bytes(network, PlasticReach(network, tiles), log) +
                         TargetHistory::predict_bytes(network, tiles, log);
  need.host_scratch = std::max(need.host_scratch, std::min(threads * largest, drawn) +
                                                      ListedSynapses::predict_bytes(network, with_lists));
}

// At most: each projection may reach other ranks than the rest.
void add_routes(const Network& network, const Share& share, Footprint& need) {
  for (const uint32_t tile : share.tiles) {
    uint64_t reached = 0;
    bool marked = false;
    for (const uint32_t p : network.population(network.tiles()[tile].population).outgoing) {
      reached += network.tiles().of_population(network.model().projections[p].target).size();
      marked = marked || drawn_by_source(network.model().projections[p]);
    }
    need.device.index += std::min<uint64_t>(reached, share.ranks - 1) *
                         (sizeof(RouteView) + (marked ? network.tiles()[tile].size / 8 : 0));
  }
}

}  // namespace

Footprint predict_footprint(const Network& network, const Share& share, const Kept& kept, bool build_on_host,
                            uint32_t threads) {
  Footprint need;
  if (!kept.level) add_tiles(network, share.tiles, need);
  if (!kept.level && has_plastic_input(network, share.tiles))
    add_plastic(network, share.tiles, kept, threads, need);
  if (!kept.routes) add_routes(network, share, need);
  if (kept.level == share.level) return need;
  for (const RowKind kind : kRowKinds) add_rows(network, share, kind, kept, build_on_host, need);
  return need;
}

double local_fraction(const Network& network, std::span<const uint32_t> tiles) {
  const Model& model = network.model();
  std::vector<double> held(model.populations.size());
  for (const uint32_t tile : tiles) {
    const Tile& span = network.tiles()[tile];
    held[span.population] += 1.0 * span.size / model.populations[span.population].size;
  }
  double local = 0, all = 0;
  for (uint32_t p = 0; p < model.projections.size(); ++p) {
    const double here = network.projection(p).synapses * held[model.projections[p].target];
    all += here;
    local += here * held[model.projections[p].source];
  }
  return all > 0 ? std::min(local / all, 1.0) : 1;
}

}  // namespace spikehelm::cuda

#include "engine/backends/cpu/footprint.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "engine/backends/cpu/noise_cache.h"
#include "engine/backends/cpu/step_sums.h"

#include "engine/backends/cpu/delivery.h"
#include "engine/base/arithmetic.h"
#include "engine/model/parameters.h"
#include "engine/network/listed_synapses.h"
#include "engine/network/plastic_block.h"
#include "engine/network/space.h"

namespace spikehelm::cpu {
namespace {

constexpr double kCursorBytes = sizeof(Delivery::Cursor);

// Buffers keep the size of their busiest moment, which is about this much above the mean.
constexpr double kBusiest = 2;

uint64_t whole(double bytes) { return static_cast<uint64_t>(bytes); }

double mean_delay(const DelayTable& table) {
  const size_t stride = std::max<size_t>(table.steps.size() / 32, 1);
  double sum = 0, count = 0;
  for (size_t i = stride / 2; i < table.steps.size(); i += stride, ++count) sum += table.steps[i];
  return sum / count;
}

// `mean_length` is that of all sources, though the rows are those of the `likely` ones.
double used_sources(double sources, double likely, double mean_length) {
  return likely * -std::expm1(-mean_length * (sources / likely));
}

// What a bundle's RowReaders hold: all of them together, and one of them while it is being set up.
struct Readers {
  double held = 0, setting_up = 0;
};

Readers reader_bytes(const Network& network, const BundlePlan& plan) {
  const double sources = network.model().populations[plan.source].size;
  Readers readers;
  for (const Block& block : plan.blocks) {
    const Projection& projection = network.model().projections[block.projection];
    const double synapses = sources * block.mean_length;
    const double parts = 1.0 * network.whole_of(block.tile).size / network.tiles()[block.tile].size;
    double setting_up = sources * sizeof(uint32_t);
    readers.held +=
        used_sources(sources, likely_sources(network, block.projection, block.tile), block.mean_length) *
        sizeof(RowIndex::SourceRow);
    if (parts > 1 && !projection.is_listed())
      readers.held += used_sources(sources, sources, block.mean_length * parts) * sizeof(RowIndex::SourceRow);
    if (projection.spatial) {
      readers.held += synapses * sizeof(ListedSynapse);
      setting_up = 0;
    } else if (projection.rule == Rule::fixed_indegree) {
      readers.held += synapses * parts * sizeof(uint16_t);
      setting_up = synapses < sources / 4 ? synapses * sizeof(uint64_t) : 3 * setting_up;
    } else if (projection.rule == Rule::from_file && projection.listed->in_memory()) {
      readers.held += setting_up = synapses * sizeof(ListedSynapse);
    }
    readers.setting_up = std::max(readers.setting_up, setting_up);
  }
  return readers;
}

}  // namespace

Forecast::Forecast(const Network& network) : network_(network) {
  const Model& model = network.model();
  for (const Population& population : model.populations)
    onset_shares_.push_back(share_above_threshold(population));
  mean_delays_.resize(model.projections.size());
  std::vector<double> by_table(model.projections.size());
  for (uint32_t p = 0; p < mean_delays_.size(); ++p) {
    const Network::ProjectionFacts& facts = network.projection(p);
    if (facts.synapses == 0 || model.projections[p].is_listed()) {
      mean_delays_[p] = facts.longest_delay / 2.0;
      continue;
    }
    if (by_table[facts.delays] == 0) by_table[facts.delays] = mean_delay(network.delays(facts.delays));
    mean_delays_[p] = by_table[facts.delays];
  }
}

double Forecast::spikes_per_step(uint32_t population) const {
  const Model& model = network_.model();
  return std::min(model.populations[population].expected_rate_hz * model.dt_ms / 1000, 1.0);
}

// A row has a piece for each delay, or run of delays, that one of its synapses has drawn.
double Forecast::pieces_per_row(const BundlePlan& plan) const {
  if (!in_pieces(plan.form)) return 0;
  const auto& steps = network_.delays(network_.projection(plan.blocks[0].projection).delays).steps;
  const double per_code = plan.mean_length() / static_cast<double>(steps.size());
  double pieces = 0;
  for (auto first = steps.begin(); first != steps.end();) {
    const auto last = std::lower_bound(first, steps.end(), *first + plan.steps_per_piece);
    pieces -= std::expm1(-per_code * static_cast<double>(last - first));
    first = last;
  }
  return pieces;
}

void Forecast::add_pending(const BundlePlan& plan, bool drawn, double pieces, Pending& pending) const {
  const bool queued = drawn || !in_pieces(plan.form);
  const double bytes =
      drawn && plan.form != RowForm::wide_events ? EventQueue::kCodedEventBytes : EventQueue::kEventBytes;
  const double sources = network_.model().populations[plan.source].size;
  const double spikes = sources * spikes_per_step(plan.source), onset = sources * onset_shares_[plan.source];
  uint32_t& longest = queued ? pending.longest_event_delay : pending.longest_piece_delay;
  for (const Block& block : plan.blocks) {
    longest = std::max(longest, network_.projection(block.projection).longest_delay);
    if (!queued) continue;
    const double events = spikes * block.mean_length * mean_delays_[block.projection];
    pending.events += events;
    pending.event_bytes += events * bytes;
    pending.onset_event_bytes += onset * block.mean_length * bytes;
  }
  if (queued) return;
  pending.pieces += spikes * pieces;
  pending.onset_pieces += onset * pieces;
}

ByLevel<GroupNeed> Forecast::work_out(std::span<const uint32_t> tiles) const {
  ByLevel<GroupNeed> needs;
  ByLevel<double> highest{};  // of synapses, index and scratch together, as the bundles are built in turn
  Pending stored_pending, procedural_pending;
  uint32_t steps_per_piece = 1;
  for (const BundlePlan& plan : plan_bundles(network_, tiles)) {
    const double sources = network_.model().populations[plan.source].size;
    const auto blocks = static_cast<double>(plan.blocks.size());
    const double used = used_sources(sources, plan.likely_sources, plan.mean_length()),
                 pieces = pieces_per_row(plan);
    const bool of_events = !in_pieces(plan.form);
    steps_per_piece = std::max(steps_per_piece, plan.steps_per_piece);
    const double rows =
        sources * plan.mean_length() * (of_events ? event_bytes(plan.form) : entry_bytes(plan.form)) +
        (of_events ? 0 : (sources * pieces + used) * sizeof(PieceHeader));
    const double row_list = used * sizeof(RowIndex::SourceRow);
    const Readers readers = reader_bytes(network_, plan);
    add_pending(plan, false, pieces, stored_pending);
    add_pending(plan, plan.redrawable, pieces, procedural_pending);

    for (size_t l = 0; l < needs.size(); ++l) {
      const auto level = static_cast<MemoryLevel>(l);
      Bytes& held = needs[l].held;
      const auto before = static_cast<double>(held.total());
      double index = sizeof(Bundle) + blocks * sizeof(Block), busiest = 0;
      if (plan.stored_at(level)) {
        index += RowIndex::predict_bytes(plan.index_level(level), sources, used);
        held.synapses += round_up(whole(rows) + kCacheLine, Buffer::kPage);
        busiest =
            std::max(readers.held + std::max(readers.setting_up, rows + row_list), rows + row_list + index);
        needs[l].reindexing = std::max(needs[l].reindexing, whole(row_list));
      } else {
        index += blocks * sizeof(DrawnBlock) + LengthTable::predict_bytes(network_, plan);
        busiest = index + blocks * sources * sizeof(uint32_t);
      }
      held.index += whole(index);
      highest[l] = std::max(highest[l], before + busiest);
    }
  }

  uint64_t state = 0, sums = 0;
  for (const uint32_t tile : tiles) {
    state += neuron_bytes(network_, tile) + NoiseCache::predict_bytes(network_, tile);
    sums += sizeof(int32_t) * sum_count(network_, tile) * StepSums::arrays_for(steps_per_piece);
  }
  for (size_t l = 0; l < needs.size(); ++l) {
    const Pending& pending =
        static_cast<MemoryLevel>(l) == MemoryLevel::procedural ? procedural_pending : stored_pending;
    GroupNeed& need = needs[l];
    need.drawing = whole(std::max(highest[l] - static_cast<double>(need.held.total()), 0.0));
    // Each step that may be due has a chunk of the queue that is partly empty, and a list of cursors.
    const double chunks = std::min<double>(pending.longest_event_delay, pending.events) *
                          static_cast<double>(EventQueue::chunk_bytes(pending.longest_event_delay)) / 2;
    const double lists = std::bit_ceil(pending.longest_piece_delay + 1);
    const double queue = kBusiest * pending.event_bytes;
    need.held.state = state;
    need.held.buffers =
        sums + sizeof(void*) * std::bit_ceil(pending.longest_event_delay + 1) +
        whole(queue + chunks +
              lists * (sizeof(std::vector<Delivery::Cursor>) + kBusiest * pending.pieces * kCursorBytes));
    need.onset = whole(std::max(pending.onset_event_bytes + pending.event_bytes - queue, 0.0) +
                       pending.onset_pieces * kCursorBytes);
  }
  return needs;
}

// Plastic synapses are the same at every level, and a tile that stays keeps them.
Footprint Forecast::of_plastic(const Share& share, uint32_t threads, const Kept& kept) const {
  Footprint need;
  std::set<uint32_t> held;
  for (const GroupPlan& plan : kept.plans) held.insert(plan.tiles.begin(), plan.tiles.end());
  uint64_t drawing = 0, travelling = 0;
  for (const uint32_t tile : held) {
    if (!std::ranges::binary_search(share.tiles, tile)) travelling += predict_plastic_state(network_, tile);
  }
  for (const uint32_t tile : share.tiles) {
    if (held.contains(tile)) continue;
    for (const uint32_t p : network_.population(network_.tiles()[tile].population).plastic_incoming) {
      const PlasticForecast block = predict_block(network_, p, tile);
      need.host.synapses += block.held.synapses;
      need.host.index += block.held.index;
      need.host.buffers += block.held.buffers;
      if (kept.started) travelling += block.saved_bytes;
      const Readers readers = reader_bytes(
          network_,
          {.source = network_.model().projections[p].source,
           .blocks = {{.projection = p, .tile = tile, .mean_length = network_.mean_row_length(p, tile)}}});
      drawing = std::max(drawing, whole(readers.held + readers.setting_up + block.rows * sizeof(PlasticRow)));
    }
  }
  need.host_scratch = std::max(threads * drawing, travelling);
  return need;
}

ByLevel<GroupNeed> Forecast::of_group(const std::vector<uint32_t>& tiles, const Kept& kept) const {
  const size_t g = kept.position(tiles);
  return g < kept.needs.size() ? kept.needs[g] : work_out(tiles);
}

ByLevel<Footprint> Forecast::predict(const Share& share, uint32_t threads, const Kept& kept) const {
  ByLevel<Footprint> sums;
  ByLevel<std::vector<uint64_t>> scratch;
  uint64_t listed = 0;
  for (const GroupPlan& group : plan_groups(network_, share, threads, kept.plans)) {
    const bool exists = kept.position(group.tiles) < kept.plans.size();
    const ByLevel<GroupNeed> needs = of_group(group.tiles, kept);
    if (!exists) listed += ListedSynapses::predict_bytes(network_, group.tiles);
    const uint64_t present_rows = exists ? needs[static_cast<size_t>(kept.level)].held.synapses : 0;
    for (size_t l = 0; l < sums.size(); ++l) {
      if (exists && static_cast<MemoryLevel>(l) == kept.level) continue;
      const GroupNeed& need = needs[l];
      const uint64_t reused = std::min(present_rows, need.held.synapses);
      sums[l].host.synapses += need.held.synapses - reused;
      sums[l].host.index += need.held.index;
      sums[l].host.state += need.held.state;
      sums[l].host.buffers += need.held.buffers + (kept.started ? 0 : need.onset);
      scratch[l].push_back(reused > 0 && reused == need.held.synapses ? need.reindexing : need.drawing);
    }
  }
  const uint64_t routing = kept.routing_bytes ? *kept.routing_bytes
                                              : Routing::predict_bytes(network_, share.placement, share.tiles,
                                                                       share.rank, share.ranks);
  const Footprint plastic = of_plastic(share, threads, kept);
  for (size_t l = 0; l < sums.size(); ++l) {
    // Any of the groups may be among the last that the threads build. The buffers fill only after that.
    std::ranges::sort(scratch[l], std::greater());
    scratch[l].resize(threads);
    const uint64_t together = std::accumulate(scratch[l].begin(), scratch[l].end(), listed);
    sums[l].host_scratch = together - std::min(together, sums[l].host.buffers);
    sums[l].host_scratch = std::max(sums[l].host_scratch, plastic.host_scratch);
    sums[l].host.synapses += plastic.host.synapses;
    sums[l].host.index += routing + plastic.host.index;
    sums[l].host.buffers += plastic.host.buffers;
  }
  return sums;
}

}  // namespace spikehelm::cpu

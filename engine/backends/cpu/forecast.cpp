#include "engine/backends/cpu/forecast.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "engine/base/arithmetic.h"
#include "engine/backends/cpu/event_queue.h"
#include "engine/backends/cpu/grouping.h"
#include "engine/backends/cpu/wiring.h"
#include "engine/model/distribution.h"

namespace spikehelm::cpu {
namespace {

constexpr double kQueuedEventBytes = 6, kCursorBytes = 16;

// Buffers keep the size of their busiest moment, which is about this much above the mean.
constexpr double kBusiest = 2;

uint64_t whole(double bytes) { return static_cast<uint64_t>(bytes); }

double share_above_threshold(const Population& population) {
  const auto* threshold = std::get_if<double>(&population.params.V_th);
  if (!population.simulated() || threshold == nullptr) return 0;
  if (const auto* start = std::get_if<double>(&population.params.V_m)) return *start > *threshold ? 1 : 0;
  if (const auto* list = std::get_if<std::vector<double>>(&population.params.V_m)) {
    const auto above = std::ranges::count_if(*list, [&](double mv) { return mv > *threshold; });
    return static_cast<double>(above) / std::max(population.size, 1U);
  }
  double low = 0, high = 1;
  for (int halving = 0; halving < 14; ++halving) {
    const double middle = (low + high) / 2;
    (quantile(std::get<Distribution>(population.params.V_m), middle) > *threshold ? high : low) = middle;
  }
  return 1 - high;
}

double mean_delay(const DelayTable& table) {
  const size_t stride = std::max<size_t>(table.steps.size() / 32, 1);
  double sum = 0, count = 0;
  for (size_t i = stride / 2; i < table.steps.size(); i += stride, ++count) sum += table.steps[i];
  return sum / count;
}

uint64_t state_bytes(const Network& network, uint32_t tile) {
  return sizeof(float) * (uint64_t{state_size(network, tile)} + coefficient_count(network, tile));
}

double used_sources(double sources, double mean_length) { return sources * -std::expm1(-mean_length); }

// What a bundle's RowReaders hold: all of them together, and one of them while it is being set up.
struct Readers {
  double held = 0, setting_up = 0;
};

Readers reader_bytes(const Network& network, const BundlePlan& plan) {
  const double sources = network.model().populations[plan.source].size;
  Readers readers;
  for (const Block& block : plan.blocks) {
    const Rule rule = network.model().projections[block.projection].rule;
    const double synapses = sources * block.mean_length;
    double setting_up = sources * sizeof(uint32_t);
    readers.held += used_sources(sources, block.mean_length) * sizeof(RowIndex::SourceRow);
    if (rule == Rule::fixed_indegree) {
      readers.held += synapses * sizeof(uint16_t);
      setting_up = synapses < sources / 4 ? synapses * sizeof(uint64_t) : 3 * setting_up;
    } else if (rule == Rule::from_file) {
      readers.held += setting_up = synapses * sizeof(ListedSynapse);
    }
    readers.setting_up = std::max(readers.setting_up, setting_up);
  }
  return readers;
}

double length_width(const BundlePlan& plan) {
  // The longest row lies some deviations above the longest mean.
  const double longest = std::ranges::max(plan.blocks, {}, &Block::mean_length).mean_length;
  return longest < 200 ? 1 : longest < 64000 ? 2 : 4;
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
    if (facts.synapses == 0 || model.projections[p].rule == Rule::from_file) {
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

// A row has a piece for each delay that one of its synapses has drawn.
double Forecast::pieces_per_row(const BundlePlan& plan) const {
  if (!in_pieces(plan.form)) return 0;
  const auto& steps = network_.delays(network_.projection(plan.blocks[0].projection).delays).steps;
  const double per_code = plan.mean_length() / static_cast<double>(steps.size());
  double pieces = 0;
  for (auto first = steps.begin(); first != steps.end();) {
    const auto last = std::upper_bound(first, steps.end(), *first);
    pieces -= std::expm1(-per_code * static_cast<double>(last - first));
    first = last;
  }
  return pieces;
}

void Forecast::add_flight(const BundlePlan& plan, bool queued, double pieces, Flight& flight) const {
  const double sources = network_.model().populations[plan.source].size;
  const double spikes = sources * spikes_per_step(plan.source), onset = sources * onset_shares_[plan.source];
  uint32_t& longest = queued ? flight.longest_event_delay : flight.longest_piece_delay;
  for (const Block& block : plan.blocks) {
    longest = std::max(longest, network_.projection(block.projection).longest_delay);
    if (!queued) continue;
    flight.events += spikes * block.mean_length * mean_delays_[block.projection];
    flight.onset_events += onset * block.mean_length;
  }
  if (queued) return;
  flight.pieces += spikes * pieces;
  flight.onset_pieces += onset * pieces;
}

ByLevel<GroupNeed> Forecast::of_group(std::span<const uint32_t> tiles) const {
  ByLevel<GroupNeed> needs;
  ByLevel<double> highest{};  // of synapses, index and scratch together, as the bundles are built in turn
  Flight stored_flight, procedural_flight;
  for (const BundlePlan& plan : plan_bundles(network_, tiles)) {
    const double sources = network_.model().populations[plan.source].size;
    const auto blocks = static_cast<double>(plan.blocks.size());
    const double used = used_sources(sources, plan.mean_length()), pieces = pieces_per_row(plan);
    const bool of_events = !in_pieces(plan.form);
    const double rows =
        sources * plan.mean_length() * (of_events ? event_bytes(plan.form) : entry_bytes(plan.form)) +
        (of_events ? 0 : (sources * pieces + used) * sizeof(PieceHeader));
    const double row_list = used * sizeof(RowIndex::SourceRow);
    const Readers readers = reader_bytes(network_, plan);
    add_flight(plan, of_events, pieces, stored_flight);
    add_flight(plan, of_events || plan.redrawable, pieces, procedural_flight);

    for (size_t l = 0; l < needs.size(); ++l) {
      const auto level = static_cast<MemoryLevel>(l);
      Bytes& held = needs[l].held;
      const auto before = static_cast<double>(held.total());
      double index = sizeof(Bundle) + blocks * sizeof(Block), busiest = 0;
      if (plan.stored_at(level)) {
        index += RowIndex::predict_bytes(level, sources, used);
        held.synapses += round_up(whole(rows) + kCacheLine, Buffer::kPage);
        busiest =
            std::max(readers.held + std::max(readers.setting_up, rows + row_list), rows + row_list + index);
        needs[l].reindexing = std::max(needs[l].reindexing, whole(row_list));
      } else {
        index += blocks * (sizeof(DrawnBlock) + sources * length_width(plan));
        busiest = index + blocks * sources * sizeof(uint32_t);
      }
      held.index += whole(index);
      highest[l] = std::max(highest[l], before + busiest);
    }
  }

  uint64_t state = 0, sums = 0;
  for (const uint32_t tile : tiles) {
    state += state_bytes(network_, tile);
    sums += sizeof(int32_t) * sum_count(network_, tile);
  }
  for (size_t l = 0; l < needs.size(); ++l) {
    const Flight& flight =
        static_cast<MemoryLevel>(l) == MemoryLevel::procedural ? procedural_flight : stored_flight;
    GroupNeed& need = needs[l];
    need.drawing = whole(std::max(highest[l] - static_cast<double>(need.held.total()), 0.0));
    // Each step that may be due has a chunk of the queue that is partly empty, and a list of cursors.
    const double chunks = std::min<double>(flight.longest_event_delay, flight.events) *
                          static_cast<double>(EventQueue::chunk_bytes(flight.longest_event_delay)) / 2;
    const double lists = std::bit_ceil(flight.longest_piece_delay + 1);
    const double queue = kBusiest * flight.events * kQueuedEventBytes;
    need.held.state = state;
    need.held.buffers =
        sums + sizeof(void*) * std::bit_ceil(flight.longest_event_delay + 1) +
        whole(queue + chunks + lists * (sizeof(std::vector<int>) + kBusiest * flight.pieces * kCursorBytes));
    need.onset = whole(std::max((flight.onset_events + flight.events) * kQueuedEventBytes - queue, 0.0) +
                       flight.onset_pieces * kCursorBytes);
  }
  return needs;
}

// Follows Routing: a route from each tile to each rank that it reaches, with a bit for each neuron if few do.
uint64_t Forecast::routing_bytes(const Share& share) const {
  constexpr double kRouteBytes = sizeof(uint64_t) + sizeof(std::vector<bool>), kDenseRowLength = 5;
  const Tiling& tiles = network_.tiles();
  double bytes = static_cast<double>(sizeof(uint32_t) * std::bit_ceil(share.placement.size() + 1));
  std::vector<double> reach(share.ranks);
  for (size_t i = 0; share.ranks > 1 && i < share.tiles.size();) {
    const uint32_t population = tiles[share.tiles[i]].population;
    double count = 0, neurons = 0;
    for (; i < share.tiles.size() && tiles[share.tiles[i]].population == population; ++i, ++count)
      neurons += tiles[share.tiles[i]].size;
    for (const uint32_t p : network_.population(population).outgoing) {
      const Projection& projection = network_.model().projections[p];
      const TileRange targets = tiles.of_population(projection.target);
      const double length =
          drawn_by_source(projection.rule) ? network_.mean_row_length(p, targets.begin) : kDenseRowLength;
      for (uint32_t target = targets.begin; target < targets.end; ++target)
        reach[share.placement[target]] += length;
    }
    reach[share.rank] = 0;
    for (double& length : reach) {
      if (length > 0) bytes += count * kRouteBytes + (length < kDenseRowLength ? neurons / 8 : 0);
      length = 0;
    }
  }
  return whole(bytes);
}

Footprint add_up(std::span<const GroupChange> changes, MemoryLevel level, uint32_t threads, bool at_start) {
  const auto at = [](const GroupChange& change, MemoryLevel which) {
    return (*change.needs)[static_cast<size_t>(which)];
  };
  Footprint sum;
  std::vector<uint64_t> scratch;
  for (const GroupChange& change : changes) {
    const GroupNeed need = at(change, level);
    const uint64_t kept =
        change.earlier ? std::min(at(change, *change.earlier).held.synapses, need.held.synapses) : 0;
    sum.host.synapses += need.held.synapses - kept;
    sum.host.index += need.held.index;
    sum.host.state += need.held.state;
    sum.host.buffers += need.held.buffers + (at_start ? need.onset : 0);
    scratch.push_back(kept > 0 && kept == need.held.synapses ? need.reindexing : need.drawing);
  }
  // Any of the groups may be among the last that the threads build. The buffers fill only after that.
  std::ranges::sort(scratch, std::greater());
  scratch.resize(threads);
  const uint64_t together = std::accumulate(scratch.begin(), scratch.end(), uint64_t{0});
  sum.host_scratch = together - std::min(together, sum.host.buffers);
  return sum;
}

ByLevel<Footprint> predict_footprints(const Network& network, const Share& share, uint32_t threads,
                                      bool at_start) {
  const Forecast forecast(network);
  std::vector<ByLevel<GroupNeed>> needs;
  for (const GroupPlan& group : plan_groups(network, share, threads, {}))
    needs.push_back(forecast.of_group(group.tiles));
  std::vector<GroupChange> changes(needs.size());
  for (size_t g = 0; g < changes.size(); ++g) changes[g].needs = &needs[g];
  const uint64_t routing = forecast.routing_bytes(share);
  ByLevel<Footprint> footprints;
  for (size_t l = 0; l < footprints.size(); ++l) {
    footprints[l] = add_up(changes, static_cast<MemoryLevel>(l), threads, at_start);
    footprints[l].host.index += routing;
  }
  return footprints;
}

}  // namespace spikehelm::cpu

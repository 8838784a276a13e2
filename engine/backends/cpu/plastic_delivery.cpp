#include "engine/backends/cpu/plastic_delivery.h"

#include "engine/base/clock.h"
#include "engine/network/event_cost.h"

namespace spikehelm::cpu {

namespace {

bool is_dense(const PlasticBlock& block, uint32_t sources) {
  return block.last_steps.size() == sources &&
         std::all_of(block.rows.begin(), block.rows.end() - 1,
                     [&](PlasticRow row) { return row.delay == block.longest_delay; });
}

}  // namespace

PlasticDelivery::PlasticDelivery(const Network& network, const Wiring::Request& request,
                                 const PlasticBlocks& earlier, const std::stop_token& stop, BuildTimes& times)
    : network_(network), batch_(network.kernels()) {
  uint32_t first_slot = 0, longest_delay = 0;
  for (uint32_t place = 0; place < request.tiles.size(); ++place) {
    const uint32_t tile = request.tiles[place];
    const std::vector<uint32_t>& incoming =
        network.population(network.tiles()[tile].population).plastic_incoming;
    for (size_t i = 0; i < incoming.size() && !stop.stop_requested(); ++i) {
      const uint32_t p = incoming[i], source = network.model().projections[p].source;
      const Stopwatch watch;
      const auto block = earlier.contains(tile) ? earlier.at(tile)[i]
                                                : std::make_shared<PlasticBlock>(
                                                      network, p, tile, request.listed.take(p, tile), stop);
      const double local = request.local_share != nullptr ? (*request.local_share)[source] : 1;
      times.local_synapses_s += watch.elapsed() * local;
      times.remote_synapses_s += watch.elapsed() * (1 - local);
      if (request.drawn != nullptr) *request.drawn += block->targets.size();

      by_source_.resize(network.model().populations.size());
      by_source_[source].push_back(members_.size());
      if (network.model().projections[p].synapse->learns) learning_.emplace(tile, block.get());
      members_.push_back({block, place, sum_slots(network, p, tile, first_slot),
                          is_dense(*block, network.model().populations[source].size)});
      longest_delay = std::max(longest_delay, block->longest_delay);
    }
    first_slot += sum_count(network, tile);
  }
  if (!empty()) due_.resize(std::bit_ceil(longest_delay + 1));
}

void PlasticDelivery::list_blocks(PlasticBlocks& blocks) const {
  for (const Member& member : members_) blocks[member.block->tile].push_back(member.block);
}

void PlasticDelivery::reset() {
  for (std::vector<DueRow>& rows : due_) rows.clear();
  for (const Member& member : members_) member.block->take_edits(network_);
  batch_.runaway().reset();
}

void PlasticDelivery::receive(std::span<const Spike> spikes, Step now) {
  if (empty()) return;
  for (const Spike spike : spikes) {
    const Tile& tile = network_.tiles()[spike.tile()];
    const uint32_t source = tile.first + spike.index();
    for (const uint32_t m : by_source_[tile.population]) {
      const auto queue = [&](uint32_t row, uint32_t delay) {
        if (const Step due = spike.step(now) + delay; due > now)
          due_[due & (due_.size() - 1)].push_back({m, row});
      };
      const PlasticBlock& block = *members_[m].block;
      if (members_[m].is_dense) {
        queue(source, block.longest_delay);
        continue;
      }
      for (auto [row, end] = block.rows_of(source); row < end; ++row) queue(row, block.rows[row].delay);
    }
  }
}

// Finding a row's synapses takes two cache misses, one after the other, so each stage prefetches for the
// next.
dynamics::RowStart PlasticDelivery::prefetch(std::span<const DueRow> coming) const {
  constexpr size_t kSoon = 2, kLater = 5;
  const DueRow soon = coming[std::min(kSoon, coming.size() - 1)],
               later = coming[std::min(kLater, coming.size() - 1)];
  const PlasticBlock &near = *members_[soon.member].block, &far = *members_[later.member].block;
  __builtin_prefetch(&far.rows[later.row]);
  __builtin_prefetch(&far.rows[later.row + 1]);
  __builtin_prefetch(&far.last_steps[later.row]);
  __builtin_prefetch(&far.variables[size_t{later.row} * far.rule.variables]);
  const dynamics::RowStart start{&near.weights[near.rows[soon.row].first],
                                 &near.targets[near.rows[soon.row].first]};
  __builtin_prefetch(start.weights);
  __builtin_prefetch(start.targets);
  return start;
}

void PlasticDelivery::sort_by_member(std::vector<DueRow>& due) {
  if (due.size() < members_.size()) {
    std::ranges::sort(due, {}, &DueRow::member);
    return;
  }
  next_places_.assign(members_.size() + 1, 0);
  for (const DueRow each : due) ++next_places_[each.member + 1];
  std::partial_sum(next_places_.begin(), next_places_.end(), next_places_.begin());
  unsorted_ = due;
  for (const DueRow each : unsorted_) due[next_places_[each.member]++] = each;
}

void PlasticDelivery::deliver(Step step, int32_t* sums) {
  std::vector<DueRow>& due = due_[step & (due_.size() - 1)];
  sort_by_member(due);
  for (size_t begin = 0, end = 0; begin < due.size(); begin = end) {
    Member& member = members_[due[begin].member];
    PlasticBlock& block = *member.block;
    while (end < due.size() && due[end].member == due[begin].member) ++end;
    batch_.begin(block, step, (end - begin) * block.targets.size() / block.last_steps.size(), member.slots,
                 sums);
    for (size_t i = begin; i < end; ++i) {
      batch_.add(due[i].row, prefetch(std::span(due).subspan(i)));
      member.events += block.rows[due[i].row + 1].first - block.rows[due[i].row].first;
    }
    batch_.finish();
    member.rows += end - begin;
  }
  due.clear();
}

uint64_t PlasticDelivery::rows_due(Step now, uint32_t steps) const {
  uint64_t rows = 0;
  for (Step step = now + 1; step <= now + std::min<Step>(steps, due_.size()); ++step)
    rows += due_[step & (due_.size() - 1)].size();
  return rows;
}

void PlasticDelivery::note_spikes(std::span<const Spike> emitted, Step step) {
  for (const Spike spike : emitted) {
    for (auto [entry, end] = learning_.equal_range(spike.tile()); entry != end; ++entry) {
      entry->second->history.add(spike.index(), static_cast<int64_t>(step));
      entry->second->prune(step);
    }
  }
}

void PlasticDelivery::take_sample(Work& work, std::span<TileSample> tiles, std::span<double> costs) {
  RankSample& sample = work.sample;
  for (Member& member : members_) {
    sample.events += member.events;
    const auto events = static_cast<double>(std::exchange(member.events, 0));
    tiles[member.place].events += events;
    costs[member.place] +=
        events * relative_event_cost(network_.model().projections[member.block->projection]) +
        static_cast<double>(std::exchange(member.rows, 0)) * kPlasticRowCost;
    const Bytes held = member.block->bytes();
    sample.synapse_bytes += held.synapses;
    sample.index_bytes += held.index;
    sample.buffer_bytes += held.buffers;
  }
  sample.buffer_bytes += batch_.bytes() + bytes_of(due_) + bytes_of(unsorted_);
  for (const std::vector<DueRow>& rows : due_) sample.buffer_bytes += bytes_of(rows);
  if (const std::optional<uint32_t> projection = batch_.runaway())
    work.fault = explain_runaway_weight(network_, *projection);
}

}  // namespace spikehelm::cpu

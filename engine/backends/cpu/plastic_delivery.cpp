#include "engine/backends/cpu/plastic_delivery.h"

#include "engine/base/clock.h"
#include "engine/network/event_cost.h"

namespace spikehelm::cpu {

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
      members_.push_back({block, place, sum_slots(network, p, tile, first_slot)});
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
    for (const uint32_t m : by_source_[tile.population]) {
      const PlasticBlock& block = *members_[m].block;
      for (auto [row, end] = block.rows_of(tile.first + spike.index()); row < end; ++row) {
        if (const Step due = spike.step(now) + block.rows[row].delay; due > now)
          due_[due & (due_.size() - 1)].push_back({m, row});
      }
    }
  }
}

dynamics::RowStart PlasticDelivery::prefetch(DueRow due) const {
  const PlasticBlock& block = *members_[due.member].block;
  const dynamics::RowStart start{&block.weights[block.rows[due.row].first],
                                 &block.targets[block.rows[due.row].first]};
  __builtin_prefetch(start.weights);
  __builtin_prefetch(start.targets);
  return start;
}

void PlasticDelivery::deliver(Step step, int32_t* sums) {
  constexpr size_t kRowsAhead = 2;
  std::vector<DueRow>& due = due_[step & (due_.size() - 1)];
  for (const DueRow each : due) {
    const PlasticBlock& block = *members_[each.member].block;
    __builtin_prefetch(&block.rows[each.row]);
    __builtin_prefetch(&block.last_steps[each.row]);
    __builtin_prefetch(&block.variables[size_t{each.row} * block.rule.variables]);
  }
  std::ranges::sort(due);
  for (size_t begin = 0, end = 0; begin < due.size(); begin = end) {
    Member& member = members_[due[begin].member];
    const std::vector<PlasticRow>& rows = member.block->rows;
    uint64_t events = 0;
    for (; end < due.size() && due[end].member == due[begin].member; ++end)
      events += rows[due[end].row + 1].first - rows[due[end].row].first;
    member.events += events;
    member.rows += end - begin;
    batch_.begin(*member.block, step, events, member.slots, sums);
    for (size_t i = begin; i < end; ++i)
      batch_.add(due[i].row, prefetch(due[std::min(i + kRowsAhead, due.size() - 1)]));
    batch_.finish();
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
  sample.buffer_bytes += batch_.bytes() + bytes_of(due_);
  for (const std::vector<DueRow>& rows : due_) sample.buffer_bytes += bytes_of(rows);
  if (const std::optional<uint32_t> projection = batch_.runaway())
    work.fault = explain_runaway_weight(network_, *projection);
}

}  // namespace spikehelm::cpu

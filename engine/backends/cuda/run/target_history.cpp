#include "engine/backends/cuda/run/target_history.h"

#include "engine/backends/cuda/build/row_plan.h"
#include "engine/network/neurons.h"
#include "engine/network/plastic_block.h"

namespace spikehelm::cuda {
namespace {

struct HistorySizes {
  HistorySizes(const Network& network, std::span<const uint32_t> tiles, uint64_t log) {
    double spikes = 0, rows = 0;
    for (const uint32_t tile : tiles) {
      std::optional<double> kept;
      for (const uint32_t p : network.population(network.tiles()[tile].population).plastic_incoming) {
        if (!network.model().projections[p].synapse->learns) continue;
        const PlasticForecast forecast = predict_block(network, p, tile);
        kept = std::max(kept.value_or(0), forecast.spikes);
        rows += forecast.rows;
      }
      first_of_member.push_back(kept ? countable(neurons, "neurons with plastic synapses") : kNone);
      if (kept) neurons += network.tiles()[tile].size;
      spikes += kept.value_or(0);
    }
    // Pruning fetches every row, so it waits until the history has grown by a share of those.
    spare = neurons + static_cast<uint64_t>(rows / 8) + 64;
    if (neurons > 0) entries = log + spare + static_cast<uint64_t>(2 * spikes);
  }

  std::vector<uint32_t> first_of_member;
  uint64_t neurons = 0, spare = 0, entries = 0;
};

}  // namespace

TargetHistory::TargetHistory(const Queue& queue, const Network& network, std::span<const uint32_t> tiles,
                             uint64_t log)
    : network_(network), log_(log), used_(queue.device(), 1) {
  const HistorySizes size(network, tiles, log);
  for (size_t member = 0; member < tiles.size(); ++member) {
    if (size.first_of_member[member] == kNone) continue;
    first_of_tile_[tiles[member]] = size.first_of_member[member];
    fetched_[tiles[member]] = {};
  }
  spare_ = size.spare;
  entries_ = {queue.device(), countable(size.entries, "spikes to pair with")};
  following_ = {queue.device(), size.entries};
  first_of_member_ = queue.upload(size.first_of_member);
  neurons_ = {queue.device(), size.neurons};
}

HistoryViews TargetHistory::view() const {
  return {entries_.span(), following_.span(), used_.span(), first_of_member_.span(), neurons_.span()};
}

const TargetHistory::Spikes& TargetHistory::spikes_of(const Queue& queue, uint32_t tile) {
  fetch(queue);
  return fetched_.at(tile);
}

void TargetHistory::replace(const Queue& queue, uint32_t tile, Spikes spikes) {
  fetch(queue);
  fetched_.at(tile) = std::move(spikes);
  changed_ = true;
}

void TargetHistory::take_edits(const Queue& queue) {
  fetch(queue);
  changed_ = true;
}

bool TargetHistory::make_room(const Queue& queue, const Needed& needed) {
  if (first_of_tile_.empty()) return false;
  if (!changed_ && most_used_ + log_ > entries_.size()) {
    most_used_ = queue.download(used_.span())[0];
    changed_ = most_used_ + log_ + spare_ / 2 > entries_.size();
  }
  bool moved = false;
  if (std::exchange(changed_, false)) {
    fetch(queue);
    if (is_crowded()) {
      for (auto& [tile, spikes] : fetched_) spikes = needed(tile, spikes);
    }
    moved = is_crowded();
    if (moved) grow(queue);
    put_back(queue);
  }
  fetched_.clear();
  return moved;
}

uint64_t TargetHistory::count_fetched() const {
  uint64_t count = 0;
  for (const auto& [tile, spikes] : fetched_) count += spikes.size();
  return count;
}

bool TargetHistory::is_crowded() const { return log_ + spare_ + count_fetched() * 3 / 2 > entries_.size(); }

void TargetHistory::grow(const Queue& queue) {
  queue->wait();
  entries_ = {queue.device(), countable(log_ + spare_ + 2 * count_fetched(), "spikes to pair with")};
  following_ = {queue.device(), entries_.size()};
}

void TargetHistory::fetch(const Queue& queue) {
  if (fetched_.size() == first_of_tile_.size()) return;
  const auto entries = queue.download(entries_.span().part(0, queue.download(used_.span())[0]));
  const auto neurons = queue.download(neurons_.span());
  for (const auto& [tile, first] : first_of_tile_) {
    Spikes& spikes = fetched_[tile];
    for (uint32_t neuron = 0; neuron < network_.tiles()[tile].size; ++neuron) {
      for (uint32_t e = neurons[first + neuron].newest; e != 0; e = entries[e].previous)
        spikes.push_back({entries[e].step, entries[e].trace, neuron});
    }
    std::ranges::reverse(spikes);
  }
}

void TargetHistory::put_back(const Queue& queue) {
  SpikeHistory all(neurons_.size());
  Spikes spikes;
  std::vector<double> tau_minus_ms;
  for (const auto& [tile, first] : first_of_tile_) {
    for (const TargetSpike& spike : fetched_.at(tile))
      spikes.push_back({spike.step, spike.trace, first + spike.neuron});
    std::ranges::copy(values_in(network_, tile, dynamics::kTauMinus.name), std::back_inserter(tau_minus_ms));
  }
  all.set_trace_rates(tau_minus_ms, network_.model().dt_ms);
  all.assign(spikes);
  const uint32_t used = most_used_ = all.entries().size();
  std::vector<uint32_t> following(used);
  for (uint32_t e = 1; e < used; ++e) following[all.entries()[e].previous] = e;
  queue->copy(entries_.address(), all.entries().data(), used * sizeof(SpikeHistory::Entry));
  queue->copy(following_.address(), following.data(), used * sizeof(uint32_t));
  queue->copy(neurons_.address(), all.neurons().data(), neurons_.bytes());
  queue->copy(used_.address(), &used, sizeof used);
}

uint64_t TargetHistory::bytes() const { return entries_.bytes() + following_.bytes() + neurons_.bytes(); }

uint64_t TargetHistory::predict_bytes(const Network& network, std::span<const uint32_t> tiles, uint64_t log) {
  const HistorySizes size(network, tiles, log);
  return size.entries * (sizeof(SpikeHistory::Entry) + sizeof(uint32_t)) +
         size.neurons * sizeof(SpikeHistory::Neuron);
}

}  // namespace spikehelm::cuda

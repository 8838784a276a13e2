#pragma once

#include <functional>
#include <map>

#include "engine/backends/cuda/device/array.h"
#include "engine/network/network.h"

namespace spikehelm::cuda {

// The memory behind kernels/target_history.h, for those of a rank's tiles that have learning synapses.
// Kernels only add to it. The host fetches it whole to read, replace or prune it, and puts it back before a
// graph.
class TargetHistory {
 public:
  using Spikes = std::vector<TargetSpike>;  // each neuron's in order of time
  using Needed = std::function<Spikes(uint32_t tile, const Spikes& all)>;

  // `log` is the most spikes that the rank can emit in one graph.
  TargetHistory(const Queue& queue, const Network& network, std::span<const uint32_t> tiles, uint64_t log);

  HistoryViews view() const;
  bool holds(uint32_t tile) const { return first_of_tile_.contains(tile); }
  uint32_t first_neuron(uint32_t tile) const { return first_of_tile_.at(tile); }

  const Spikes& spikes_of(const Queue& queue, uint32_t tile);
  void replace(const Queue& queue, uint32_t tile, Spikes spikes);

  // After an edit, which may have changed tau_minus.
  void take_edits(const Queue& queue);

  // Makes room for a graph, first by keeping only what is needed and then by growing. Returns whether view()
  // has changed.
  bool make_room(const Queue& queue, const Needed& needed);
  void count_emitted(uint64_t spikes) { most_used_ += spikes; }

  uint64_t bytes() const;
  static uint64_t predict_bytes(const Network& network, std::span<const uint32_t> tiles, uint64_t log);

 private:
  void fetch(const Queue& queue);
  uint64_t count_fetched() const;
  bool is_crowded() const;  // with the fetched spikes
  void grow(const Queue& queue);
  void put_back(const Queue& queue);

  const Network& network_;
  uint64_t log_;
  std::map<uint32_t, uint32_t> first_of_tile_;
  std::map<uint32_t, Spikes> fetched_;  // by tile; empty unless it is up to date
  bool changed_ = true;                 // on the host
  uint64_t spare_ = 0;                  // entries that are added between two prunings, at least
  uint64_t most_used_ = 0;  // the host counts every spike, and asks the device only when room seems short
  Array<SpikeHistory::Entry> entries_;
  Array<uint32_t> following_, used_, first_of_member_;
  Array<SpikeHistory::Neuron> neurons_;
};

}  // namespace spikehelm::cuda

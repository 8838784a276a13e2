#pragma once

#include <functional>

#include "engine/network/backend.h"
#include "engine/simulation/statistics.h"

namespace spikehelm {

// What a rank keeps of its tiles outside the back end: their recent spikes and their statistics. It makes and
// takes in their snapshots, for moves and checkpoints alike.
class OwnTiles {
 public:
  explicit OwnTiles(const Network& network) : network_(network), statistics_(network) {}

  Statistics& statistics() { return statistics_; }

  // Spikes are kept, oldest first, until they are both reported and older than Network::kept_steps().
  void add_spikes(std::span<const Spike> spikes) {
    spikes_.insert(spikes_.end(), spikes.begin(), spikes.end());
  }
  void reserve(size_t spikes) { spikes_.reserve(spikes); }
  size_t held_spikes() const { return spikes_.size(); }
  size_t unreported_spikes() const { return spikes_.size() - reported_; }
  std::span<const Spike> peek_unreported() const { return std::span(spikes_).subspan(reported_); }
  uint64_t spike_bytes() const { return bytes_of(spikes_); }
  std::span<const Spike> take_unreported(Step now);  // valid until the next call of any function

  // Adds spikes of the present step just after its frame. They are delivered, but no frame counts them.
  void add_late_spikes(std::span<const Spike> spikes) {
    add_spikes(spikes);
    reported_ = spikes_.size();
  }

  // All that are young enough to be kept, and perhaps a few more.
  std::span<const Spike> in_flight(Step now);

  // All spikes must have been reported before these are called. The tiles are in ascending order.
  void save(std::span<const uint32_t> tiles, const Backend& backend, Step now,
            const std::function<void(TileSnapshot)>& take);
  void take_in(const TileSnapshot& snapshot, Step now);  // throws InputError if it does not fit the model
  // The same from before a change of the model, with the neurons' state in the new form and no synapses.
  void take_in(const TileSnapshot& snapshot, TileState state, Step now);
  void start_afresh(uint32_t tile);
  void hand_over(std::map<uint32_t, TileState> states) { arrived_ = std::move(states); }  // to a new back end
  // The same for the plastic synapses that a back end has now.
  void hand_over_synapses(std::span<const uint32_t> tiles, const Backend& backend, Step now);
  // Gives the back end the plastic synapses of the tiles that were taken in, once it has them.
  void restore_synapses(Backend& backend);
  void clear();
  // Forgets the tiles that this rank no longer owns, and gives the neurons' state of those taken in.
  std::map<uint32_t, TileState> keep_only(const Placement& placement, uint32_t rank, Step now);

 private:
  void take_in_spikes(const TileSnapshot& snapshot, Step now);

  const Network& network_;
  Statistics statistics_;
  std::vector<Spike> spikes_;
  size_t expired_ = 0, reported_ = 0;
  bool oldest_first_ = true;
  std::map<uint32_t, TileState> arrived_;
  std::map<uint32_t, PlasticStates> arrived_synapses_;
};

// Of TileSnapshot::state.
size_t packed_state_bytes(const Network& network, uint32_t tile);

}  // namespace spikehelm

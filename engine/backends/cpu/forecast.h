// The memory that the CPU back end will take, from expected values. Nothing is drawn here.
#pragma once

#include "engine/backends/cpu/bundle_plan.h"
#include "engine/network/backend.h"

namespace spikehelm::cpu {

template <class T>
using ByLevel = std::array<T, Names<MemoryLevel>::all.size()>;

// One group at one level.
struct GroupNeed {
  Bytes held;
  uint64_t onset = 0;       // more buffers, if the group has to take the first step's burst of spikes
  uint64_t drawing = 0;     // by how much it passes its final size while its rows are drawn
  uint64_t reindexing = 0;  // the same if it keeps the rows of another level
};

// A group that a rank would have to build.
struct GroupChange {
  const ByLevel<GroupNeed>* needs = nullptr;
  std::optional<MemoryLevel> earlier;  // if the group exists at another level
};

class Forecast {
 public:
  explicit Forecast(const Network& network);

  ByLevel<GroupNeed> of_group(std::span<const uint32_t> tiles) const;
  uint64_t routing_bytes(const Share& share) const;

 private:
  struct Flight {
    double events = 0, onset_events = 0;  // waiting in the queue
    double pieces = 0, onset_pieces = 0;  // due in one step
    uint32_t longest_event_delay = 0, longest_piece_delay = 0;
  };

  double spikes_per_step(uint32_t population) const;
  double pieces_per_row(const BundlePlan& plan) const;
  void add_flight(const BundlePlan& plan, bool queued, double pieces, Flight& flight) const;

  const Network& network_;
  std::vector<double> mean_delays_;   // by projection, in steps
  std::vector<double> onset_shares_;  // by population: the part of it that starts above threshold
};

// All that `threads` builders would add for these groups, less the routing tables.
Footprint add_up(std::span<const GroupChange> changes, MemoryLevel level, uint32_t threads, bool at_start);

// All that a rank would hold at each level. Share::level is not used.
ByLevel<Footprint> predict_footprints(const Network& network, const Share& share, uint32_t threads,
                                      bool at_start);

}  // namespace spikehelm::cpu

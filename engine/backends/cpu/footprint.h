// The memory that the CPU back end will take, from expected values. Nothing is drawn here.
#pragma once

#include "engine/backends/cpu/bundle_plan.h"
#include "engine/backends/cpu/grouping.h"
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

// What a rank has already, and need not build again.
struct Kept {
  bool started = false;  // once it has, no group has to take the first step's burst of spikes
  std::span<const GroupPlan> plans;
  std::span<const ByLevel<GroupNeed>> needs;  // one for each plan
  MemoryLevel level = MemoryLevel::starts;
  std::optional<uint64_t> routing_bytes;  // if the placement stays

  // The number of plans if there is none with these tiles.
  size_t position(const std::vector<uint32_t>& tiles) const {
    return std::ranges::find(plans, tiles, &GroupPlan::tiles) - plans.begin();
  }
};

class Forecast {
 public:
  explicit Forecast(const Network& network);

  // What `threads` builders would add to the rank's memory, at each level. Share::level is not used.
  ByLevel<Footprint> predict(const Share& share, uint32_t threads, const Kept& kept) const;

  ByLevel<GroupNeed> of_group(const std::vector<uint32_t>& tiles, const Kept& kept) const;

 private:
  // The input that is on its way to a group.
  struct Pending {
    double events = 0, event_bytes = 0, onset_event_bytes = 0;  // waiting in the queue
    double pieces = 0, onset_pieces = 0;                        // due in one step
    uint32_t longest_event_delay = 0, longest_piece_delay = 0;
  };

  ByLevel<GroupNeed> work_out(std::span<const uint32_t> tiles) const;
  Footprint of_plastic(const Share& share, uint32_t threads, const Kept& kept) const;
  double spikes_per_step(uint32_t population) const;
  double pieces_per_row(const BundlePlan& plan) const;
  void add_pending(const BundlePlan& plan, bool drawn, double pieces, Pending& pending) const;

  const Network& network_;
  std::vector<double> mean_delays_;   // by projection, in steps
  std::vector<double> onset_shares_;  // by population: the part of it that starts above threshold
};

}  // namespace spikehelm::cpu

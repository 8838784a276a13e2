#pragma once

#include <deque>

#include "engine/simulation/rank_runner.h"
#include "engine/simulation/summary.h"

namespace spikehelm {

// The snapshots from which a rewind starts, in memory. All ranks keep those of the same steps, each with the
// tiles that it had then. Old ones are thinned out, so that their spacing grows with their age.
class SnapshotStore {
 public:
  // A correlation's products are many small counts, so they are encoded. Encoding the rest too would take
  // longer than a snapshot may.
  struct KeptTile {
    TileSnapshot rest;
    std::string products;
  };

  struct Kept {
    Step step = 0;  // it is from before that step's commands
    Totals totals;
    std::vector<KeptTile> tiles;
  };

  SnapshotStore(const Network& network, const Communicator& world) : network_(network), world_(world) {}

  // All ranks call it just after a frame. The snapshots may take `budget` bytes on this rank.
  void take(RankRunner& runner, const Totals& totals, uint64_t budget);

  const Kept* last_until(Step step) const;  // null if there is none
  // All ranks call it. Gives this rank the tiles that `placement` does, and forgets all later snapshots.
  void return_to(const Kept& kept, const Placement& placement, OwnTiles& tiles);

  uint64_t count() const { return kept_.size(); }
  uint64_t bytes() const;
  double spent_s() const { return spent_s_; }  // the CPU time that taking them has cost
  void clear() { kept_.clear(); }

 private:
  void thin_out(size_t most, Step now);

  const Network& network_;
  const Communicator& world_;
  std::deque<Kept> kept_;  // oldest first
  double spent_s_ = 0;
};

// Which of the snapshots at these ascending steps is missed least at the step `now`.
size_t least_needed(std::span<const Step> steps, Step now);

}  // namespace spikehelm

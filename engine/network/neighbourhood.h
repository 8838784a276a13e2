#pragma once

#include "engine/model/spatial_rule.h"
#include "engine/network/sheet_layout.h"

namespace spikehelm {

// Finds the sources that a projection between two sheets can join to a target, without looking at the others.
class Neighbourhood {
 public:
  // Consecutive places of the source, and a bound on their p.
  struct Run {
    uint32_t first = 0, count = 0;
    double most = 0;
  };
  using Runs = std::vector<Run>;

  // The projection must be settled. All three must outlive this.
  Neighbourhood(const Projection& projection, const SheetLayout& sources, const SheetLayout& targets);

  const SheetLayout& sources() const { return sources_; }
  const SheetLayout& targets() const { return targets_; }
  double reach() const { return rule_.distances.high; }
  double highest_probability() const { return highest_; }

  double distance(uint32_t source, uint32_t target) const {
    return sources_.geometry.distance(sources_.points[source], targets_.points[target]);
  }

  // With the mask. For a fixed in-degree only its ratios matter.
  double probability(double distance) const {
    if (distance > reach() || distance <= hole_) return 0;
    return rule_.probability ? std::max((*rule_.probability)(distance), 0.0) : highest_;
  }

  // Runs that hold every source that can reach the box. They are short where p is high and changes quickly,
  // and are not split below `finest` times the box's size. Their number grows only with the logarithm of the
  // population's size.
  Runs cover(const Box& box, double finest = 0.5) const;

  // The same with runs that hold few sources out of reach, for those who go through all of them.
  Runs cover_tightly(const Box& box) const;

  // The sum of the bounds over all their sources.
  static double total(const Runs& runs);

  // Ascending. One tile is in the list of another exactly when that is in its own.
  std::vector<uint32_t> target_tiles_near(uint32_t source_tile) const;
  std::vector<uint32_t> source_tiles_near(uint32_t target_tile) const;

  // It may also hold for a source that is a little too far from every neuron of the tile.
  bool can_reach(uint32_t source, const Tile& target) const;

 private:
  Range distances(const Box& a, const Box& b) const { return sources_.geometry.distances(a, b); }
  Run run_of(size_t first_batch, size_t end_batch, double most) const;
  std::vector<uint32_t> tiles_near(const Box& box, const SheetLayout& layout) const;

  const Projection& projection_;
  const SpatialRule& rule_;
  const SheetLayout &sources_, &targets_;
  double hole_;  // the distances up to this are left out; negative if none are
  double highest_;
};

}  // namespace spikehelm

#include "engine/network/neighbourhood.h"

namespace spikehelm {

Neighbourhood::Neighbourhood(const Projection& projection, const SheetLayout& sources,
                             const SheetLayout& targets)
    : projection_(projection),
      rule_(*projection.spatial),
      sources_(sources),
      targets_(targets),
      hole_(rule_.mask ? rule_.mask->inner_radius.value_or(-1) * (1 + kEdgeTolerance) : -1),
      highest_(probability_over(projection, rule_.distances).high) {}

Neighbourhood::Run Neighbourhood::run_of(size_t first_batch, size_t end_batch, double most) const {
  const size_t first = first_batch * SheetLayout::kBatch;
  const size_t end = std::min<size_t>(end_batch * SheetLayout::kBatch, sources_.size());
  return {static_cast<uint32_t>(first), static_cast<uint32_t>(end - first), most};
}

Neighbourhood::Runs Neighbourhood::cover(const Box& box, double finest) const {
  // A run that seldom offers a source costs less than its halves would.
  const double seldom = projection_.rule == Rule::pairwise_bernoulli ? 0.25 : 0.25 * highest_;
  const double smallest = finest * box.longest_side();
  Runs runs;
  sources_.batches.visit([&](const Box& group, size_t first, size_t end) {
    const Range apart = distances(box, group);
    if (apart.low > reach() || apart.high <= hole_) return false;
    const Range p =
        probability_over(projection_, {std::max(apart.low, hole_), std::min(apart.high, reach())});
    if (p.high == 0) return false;
    const Run run = run_of(first, end, p.high);
    const bool is_even = apart.low > hole_ && apart.high <= reach() && 2 * p.low >= p.high;
    if (end - first > 1 && !is_even && run.count * run.most > seldom && group.longest_side() > smallest)
      return true;
    runs.push_back(run);
    return false;
  });
  return runs;
}

Neighbourhood::Runs Neighbourhood::cover_tightly(const Box& box) const {
  Runs runs;
  sources_.batches.visit([&](const Box& group, size_t first, size_t end) {
    const Range apart = distances(box, group);
    if (apart.low > reach() || apart.high <= hole_) return false;
    if (end - first > 1 && (apart.high > reach() || apart.low <= hole_)) return true;
    runs.push_back(run_of(first, end, highest_));
    return false;
  });
  return runs;
}

double Neighbourhood::total(const Runs& runs) {
  double sum = 0;
  for (const Run& run : runs) sum += run.count * run.most;
  return sum;
}

// Only the test of two tiles decides, since that is the same from both sides. The others leave room for
// rounding.
std::vector<uint32_t> Neighbourhood::tiles_near(const Box& box, const SheetLayout& layout) const {
  const double generous = reach() * (1 + kEdgeTolerance) + sources_.margin + targets_.margin;
  std::vector<uint32_t> tiles;
  layout.tiles.visit([&](const Box& group, size_t first, size_t end) {
    const double gap = distances(box, group).low;
    if (end - first > 1) return gap <= generous;
    if (gap <= reach()) tiles.push_back(layout.first_tile + first);
    return false;
  });
  return tiles;
}

bool Neighbourhood::can_reach(uint32_t source, const Tile& target) const {
  const Box point{sources_.points[source], sources_.points[source]};
  const size_t lowest = target.first / SheetLayout::kBatch,
               highest = (target.first + target.size - 1) / SheetLayout::kBatch;
  bool reaches = false;
  targets_.batches.visit([&](const Box& group, size_t first, size_t end) {
    if (reaches || end <= lowest || first > highest) return false;
    if (first <= lowest && end > highest && end - first > 1) return true;  // it holds the whole tile
    const Range apart = distances(point, group);
    reaches = (end - first == 1 ? apart.low : apart.high) <= reach();
    return apart.low <= reach();
  });
  return reaches;
}

std::vector<uint32_t> Neighbourhood::target_tiles_near(uint32_t source_tile) const {
  return tiles_near(sources_.tiles.leaf(source_tile - sources_.first_tile), targets_);
}

std::vector<uint32_t> Neighbourhood::source_tiles_near(uint32_t target_tile) const {
  return tiles_near(targets_.tiles.leaf(target_tile - targets_.first_tile), sources_);
}

}  // namespace spikehelm

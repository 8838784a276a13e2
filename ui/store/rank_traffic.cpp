#include "ui/store/rank_traffic.h"

#include "engine/base/arithmetic.h"

namespace spikehelm::ui {
namespace {

// Adds by merging two sorted lists, as a recording of 1,024 ranks can have a million pairs in a frame.
std::vector<Flow> withFrame(const std::vector<Flow>& sums, const Frame& frame, uint32_t per_block,
                            double weight) {
  const auto pair = [&](const Traffic& t) { return std::pair(t.sender / per_block, t.receiver / per_block); };
  std::vector<Traffic> reordered;
  if (!std::ranges::is_sorted(frame.traffic, {}, pair)) {
    reordered = frame.traffic;
    std::ranges::sort(reordered, {}, pair);
  }
  std::vector<Flow> merged;
  merged.reserve(std::max(sums.size(), frame.traffic.size()));
  auto sum = sums.begin();
  for (const Traffic& more : reordered.empty() ? frame.traffic : reordered) {
    while (sum != sums.end() && std::pair(sum->from, sum->to) <= pair(more)) merged.push_back(*sum++);
    if (merged.empty() || std::pair(merged.back().from, merged.back().to) != pair(more))
      merged.push_back({pair(more).first, pair(more).second});
    merged.back().volume += Volume::of(more) * weight;
  }
  merged.insert(merged.end(), sum, sums.end());
  return merged;
}

std::vector<FramePart> steadyFrames(const History& history, TimeRange range) {
  std::vector<FramePart> parts = history.framesIn(range);
  const auto differs = [&](const FramePart& part) {
    const Frame& last = *parts.back().frame;
    return part.frame->exchange != last.exchange ||
           !std::ranges::equal(part.frame->tiles, last.tiles, {}, &TileSample::owner, &TileSample::owner);
  };
  parts.erase(parts.begin(), std::find_if(parts.rbegin(), parts.rend(), differs).base());
  return parts;
}

}  // namespace

uint32_t ranksPerGroup(const RunInfo& run, uint32_t most) {
  return round_up(divide_up(run.ranks, most), ranksPerBlock(run));
}

std::optional<RankTraffic> rankTraffic(const History& history, TimeRange range) {
  const std::vector<FramePart> parts = steadyFrames(history, range);
  if (parts.empty()) return std::nullopt;
  const Frame& last = *parts.back().frame;
  RankTraffic traffic{
      .range = {std::max(range.from_ms, parts.front().frame->begin_ms), std::min(range.to_ms, last.end_ms)},
      .exchange = last.exchange,
      .ranks_per_block = ranksPerBlock(history.run()),
      .waiting = std::vector<double>(history.run().ranks)};
  for (const TileSample& tile : last.tiles) traffic.owners.push_back(tile.owner);

  double model_ms = 0, wall_s = 0;  // frames that never arrived leave gaps in the range
  for (const auto& [frame, share] : parts) {
    model_ms += share * (frame->end_ms - frame->begin_ms);
    wall_s += share * frame->wall_s;
  }
  for (const auto& [frame, share] : parts) {
    traffic.flows = withFrame(traffic.flows, *frame, traffic.ranks_per_block, share * 1000 / model_ms);
    for (size_t rank = 0; rank < traffic.waiting.size() && wall_s > 0; ++rank)
      traffic.waiting[rank] += share * frame->ranks[rank].wait_s / wall_s;
  }
  for (const Flow& flow : traffic.flows) traffic.total += flow.volume;
  return traffic;
}

}  // namespace spikehelm::ui

#include "ui/store/rank_traffic.h"

namespace spikehelm::ui {
namespace {

// A merge, as the engine lists its pairs in order and 1,024 ranks can have a million of them.
std::vector<Flow> withFrame(const std::vector<Flow>& sums, const Frame& frame, double weight) {
  const auto pair = [](const Traffic& t) { return std::pair(t.sender, t.receiver); };
  std::vector<Traffic> reordered;
  if (!std::ranges::is_sorted(frame.traffic, {}, pair)) {
    reordered = frame.traffic;
    std::ranges::sort(reordered, {}, pair);
  }
  const bool by_p2p = frame.exchange == "p2p";
  std::vector<Flow> merged;
  merged.reserve(std::max(sums.size(), frame.traffic.size()));
  auto sum = sums.begin();
  for (const Traffic& more : reordered.empty() ? frame.traffic : reordered) {
    while (sum != sums.end() && std::pair(sum->from, sum->to) <= pair(more)) merged.push_back(*sum++);
    if (merged.empty() || std::pair(merged.back().from, merged.back().to) != pair(more))
      merged.push_back({more.sender, more.receiver});
    merged.back().volume += Volume::of(more, by_p2p) * weight;
  }
  merged.insert(merged.end(), sum, sums.end());
  return merged;
}

}  // namespace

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

std::optional<RankTraffic> rankTraffic(const History& history, TimeRange range) {
  const std::vector<FramePart> parts = steadyFrames(history, range);
  if (parts.empty()) return std::nullopt;
  const Frame& last = *parts.back().frame;
  RankTraffic traffic{
      .range = {std::max(range.from_ms, parts.front().frame->begin_ms), std::min(range.to_ms, last.end_ms)},
      .exchange = last.exchange,
      .counts_needed = Volume::countsNeeded(history.run(), last.exchange),
      .waiting = std::vector<double>(history.run().ranks)};
  for (const TileSample& tile : last.tiles) traffic.owners.push_back(tile.owner);

  const Work work = history.work(traffic.range);  // frames that never arrived leave gaps
  for (const auto& [frame, share] : parts) {
    traffic.flows = withFrame(traffic.flows, *frame, share * 1000 / work.model_ms);
    for (size_t rank = 0; rank < traffic.waiting.size() && work.wall_s > 0; ++rank)
      traffic.waiting[rank] += share * frame->ranks[rank].wait_s / work.wall_s;
  }
  for (const Flow& flow : traffic.flows) traffic.total += flow.volume;
  return traffic;
}

}  // namespace spikehelm::ui

#include "ui/store/exchange_trials.h"

#include "engine/protocol/settings.h"

namespace spikehelm::ui {
namespace {

constexpr size_t kMostFrames = 200;  // a recording's frames may claim to take no time

ExchangeCost costOf(const Frame& frame) {
  ExchangeCost cost{.range = {frame.begin_ms, frame.end_ms},
                    .model_ms = frame.end_ms - frame.begin_ms,
                    .wall_s = frame.wall_s,
                    .volume = Volume::of(frame),
                    .speed_limit = frame.speed_limit};
  for (const RankSample& rank : frame.ranks) {
    cost.transfer_s += std::max(0.0, rank.exchange_s - rank.wait_s) / frame.ranks.size();
    cost.wait_s += rank.wait_s / frame.ranks.size();
  }
  return cost;
}

ExchangeCost sumOf(const std::deque<ExchangeCost>& frames) {
  ExchangeCost sum{.range = {frames.front().range.from_ms, frames.back().range.to_ms},
                   .speed_limit = frames.back().speed_limit};
  for (const ExchangeCost& frame : frames) {
    sum.model_ms += frame.model_ms;
    sum.wall_s += frame.wall_s;
    sum.transfer_s += frame.transfer_s;
    sum.wait_s += frame.wait_s;
    sum.volume += frame.volume;
  }
  return sum;
}

}  // namespace

void ExchangeTrials::add(const Frame& frame) {
  // Building a new plan beside the run slows it, which is no fault of the exchange.
  const bool building = !frame.busy_with.empty() && !to_lower(frame.busy_with).starts_with("step");
  const auto& known = Names<ExchangeKind>::all;
  if (building || std::ranges::find(known, frame.exchange) == known.end()) return;
  std::deque<ExchangeCost>& frames = frames_[frame.exchange];
  if (exchange_ != frame.exchange || frames.back().speed_limit != frame.speed_limit) frames.clear();
  exchange_ = frame.exchange;
  frames.push_back(costOf(frame));
  while (frames.size() > 1 &&
         (frames.size() > kMostFrames || sumOf(frames).wall_s - frames.front().wall_s >= kWallSeconds)) {
    frames.pop_front();
  }
}

std::optional<ExchangeCost> ExchangeTrials::find(const std::string& exchange) const {
  const auto found = frames_.find(exchange);
  return found == frames_.end() ? std::nullopt : std::optional(sumOf(found->second));
}

}  // namespace spikehelm::ui

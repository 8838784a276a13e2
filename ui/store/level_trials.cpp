#include "ui/store/level_trials.h"

#include "engine/protocol/settings.h"

namespace spikehelm::ui {
namespace {

constexpr size_t kMostFrames = 200;  // a recording's frames may claim to take no time

void addTo(Bytes& sum, const Bytes& more) {
  sum.synapses += more.synapses;
  sum.index += more.index;
  sum.state += more.state;
  sum.buffers += more.buffers;
}

// While a new plan is built beside the old one, neither memory nor speed is that of a level.
bool isChangingPlan(const Frame& frame) {
  return !frame.busy_with.empty() && !to_lower(frame.busy_with).starts_with("step");
}

}  // namespace

MemoryUse MemoryUse::of(const RankSample& rank) {
  return {
      {rank.synapse_bytes, rank.index_bytes, rank.state_bytes, rank.buffer_bytes},
      {rank.device_synapse_bytes, rank.device_index_bytes, rank.device_state_bytes, rank.device_buffer_bytes},
      rank.rss_bytes};
}

MemoryUse MemoryUse::of(const std::vector<RankSample>& ranks) {
  MemoryUse sum;
  for (const RankSample& rank : ranks) {
    const MemoryUse use = of(rank);
    addTo(sum.host, use.host);
    addTo(sum.device, use.device);
    sum.resident += use.resident;
  }
  return sum;
}

Pace LevelTrial::pace() const {
  Pace sum;
  for (const Pace& frame : frames) {
    sum = {sum.model_ms + frame.model_ms, sum.wall_s + frame.wall_s, sum.useful_s + frame.useful_s,
           frame.speed_limit};
  }
  return sum;
}

void LevelTrials::add(const Frame& frame) {
  const auto& known = Names<MemoryLevel>::all;
  if (isChangingPlan(frame) || std::ranges::find(known, frame.memory_level) == known.end()) return;
  LevelTrial& trial = trials_[frame.memory_level];
  if (level_ != frame.memory_level) trial.frames.clear();
  level_ = frame.memory_level;
  trial.memory = MemoryUse::of(frame.ranks);
  if (!(frame.end_ms > frame.begin_ms)) return;

  if (trial.pace().speed_limit != frame.speed_limit) trial.frames.clear();
  Pace pace{frame.end_ms - frame.begin_ms, frame.wall_s, 0, frame.speed_limit};
  for (const RankSample& rank : frame.ranks) pace.useful_s += rank.useful_s();
  trial.frames.push_back(pace);
  while (trial.frames.size() > kMostFrames ||
         trial.pace().wall_s - trial.frames.front().wall_s >= LevelTrial::kWallSeconds) {
    trial.frames.pop_front();
  }
}

const LevelTrial* LevelTrials::find(const std::string& level) const {
  const auto found = trials_.find(level);
  return found == trials_.end() ? nullptr : &found->second;
}

}  // namespace spikehelm::ui

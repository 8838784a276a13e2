#include "ui/store/trials.h"

#include <utility>

#include "engine/base/text.h"
#include "ui/store/run_metrics.h"

namespace spikehelm::ui {
namespace {

constexpr double kTrialWallSeconds = 2;
constexpr double kLimitedShare = 0.9;  // of the speed limit
// A damaged recording may have frames that take no time, or any number of values.
constexpr size_t kMostFrames = 200, kMostValues = 32;

}  // namespace

double Trial::perModelSecond(const Metric& metric) const {
  double sum = 0, model_ms = 0;
  for (const Sample& frame : frames) {
    sum += frame.values[metric.index];
    model_ms += frame.model_ms;
  }
  return 1000 * sum / model_ms;
}

bool Trial::isLimited() const {
  return speed_limit > 0 && kLimitedShare * speed_limit * perModelSecond(kWallTime) < 1;
}

void Trials::add(const Frame& frame, const Sample& totals) {
  // While a new plan is built beside the old one, neither memory nor speed is that of the setting.
  if (!frame.busy_with.empty() && !to_lower(frame.busy_with).starts_with("step")) return;
  const std::string& value = frame.*setting_;
  if (trials_.size() == kMostValues && !trials_.contains(value)) return;
  Trial& trial = trials_[value];
  trial.memory = MemoryUse::of(frame.ranks);
  if (!(totals.model_ms > 0)) return;

  if (std::exchange(running_with_, value) != value || trial.speed_limit != frame.speed_limit)
    trial.frames.clear();
  trial.speed_limit = frame.speed_limit;
  trial.frames.push_back(totals);
  auto first = trial.frames.end();
  for (double wall_s = 0; first != trial.frames.begin() && wall_s < kTrialWallSeconds;)
    wall_s += (--first)->values[kWallTime.index];
  trial.frames.erase(trial.frames.begin(), first);
  if (trial.frames.size() > kMostFrames) trial.frames.pop_front();
}

void Trials::cutAt(double time_ms) {
  for (auto& [value, trial] : trials_)
    std::erase_if(trial.frames, [&](const Sample& frame) { return frame.time.middle() > time_ms; });
}

const Trial* Trials::find(const std::string& value) const {
  const auto found = trials_.find(value);
  return found == trials_.end() ? nullptr : &found->second;
}

}  // namespace spikehelm::ui

// The part of the Controller that decides when snapshots are taken, and runs forward from one.
#include "engine/base/arithmetic.h"
#include "engine/base/memory.h"
#include "engine/simulation/simulation.h"

namespace spikehelm {
namespace {

// A rewind runs forward from a snapshot for up to this long, unless snapshots would then take more than that
// share of the time.
constexpr double kSnapshotSeconds = 0.2, kSnapshotShare = 0.015;

}  // namespace

// Only rank 0's answer counts.
bool Controller::is_snapshot_due() {
  const double interval_s = std::max(kSnapshotSeconds, snapshot_cost_s_ / kSnapshotShare);
  if (config_.rewind_bytes == 0 || running_seconds() < snapshot_at_s_ + interval_s) return false;
  snapshot_at_s_ = running_s_;
  return true;
}

void Controller::take_snapshot() {
  const double begin_s = thread_seconds();
  simulation_.take_snapshot();
  // One slow snapshot should not leave a long gap after it.
  snapshot_cost_s_ += (thread_seconds() - begin_s - snapshot_cost_s_) / 4;
  snapshot_wanted_ = false;
}

// Snapshots only save time, so they go before anything else does for want of memory.
bool Controller::drop_snapshots() {
  if (simulation_.snapshots().count() == 0) return false;
  simulation_.snapshots().clear();
  release_free_memory();
  return true;
}

// The ranks need agree only on frames and snapshots. Live commands and signals wait.
void Controller::repeat(std::span<const GivenCommand> log, Step until) {
  constexpr uint32_t kStepsPerRound = 64;
  MemoryWatch& watch = simulation_.memory().watch();
  const std::optional<command::Alarm> alarm = alarm_ ? std::optional(alarm_->setting()) : std::nullopt;
  alarm_.reset();
  running_seconds();
  repeating_ = true;
  snapshot_wanted_ = false;
  saved_steps_.erase(saved_steps_.lower_bound(until), saved_steps_.end());
  send_frame();
  while (now() < until && ended_by_.empty() && !has_fault()) {
    simulation_.advance_experiment();
    for (; !log.empty() && log[0].step == now(); log = log.subspan(1)) give(log[0]);
    const Step round = std::min<Step>(round_up(kStepsPerRound, network_.window()), watch.longest_round());
    const auto saved = saved_steps_.upper_bound(now());
    next_agreement_ = std::min({until, now() + round, saved == saved_steps_.end() ? kNever : *saved,
                                log.empty() ? kNever : log[0].step});
    for (advance(until); now() < next_agreement_ && ended_by_.empty(); advance(until))
      simulation_.advance_experiment();
    std::array<uint64_t, 2> due = {since_frame_.elapsed() >= kFrameSeconds || watch.needs_frame(),
                                   world_.is_root() && is_snapshot_due()};
    world_.add_up(due);
    // A second rewind to the same time is then quick.
    snapshot_wanted_ = (due[1] > 0 || now() == until) && !has_fault();
    if (due[0] > 0 || snapshot_wanted_ || saved_steps_.contains(now())) send_frame();
    if (snapshot_wanted_) take_snapshot();
  }
  running_seconds();
  repeating_ = false;
  simulation_.skip_past_trials();
  if (alarm) set_alarm(*alarm);
  restart_clocks();
}

}  // namespace spikehelm

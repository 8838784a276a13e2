#include "ui/store/branching.h"

#include <cmath>

#include "engine/base/error.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr double kSnapShare = 0.01;  // of the time on show, which is about ten pixels

bool changesSpikes(const std::string& command) try {
  return changes_spikes(parse_command(command));
} catch (const InputError&) {
  return false;  // the engine says what is wrong with it
}

}  // namespace

std::optional<double> Branching::forkNear(double time_ms) const {
  if (!session_.canSteer()) return std::nullopt;
  const double dt_ms = session_.history()->run().dt_ms;
  if (time_ms > session_.latestMs() - dt_ms / 2) return std::nullopt;
  double fork_ms = std::max(0.0, std::round(time_ms / dt_ms) * dt_ms);
  double nearest_ms = kSnapShare * session_.visible().length();
  const auto snapTo = [&](double other_ms) {
    if (std::abs(other_ms - time_ms) >= nearest_ms) return;
    nearest_ms = std::abs(other_ms - time_ms);
    fork_ms = other_ms;
  };
  for (const SpikeCommand& given : session_.history()->commands()) snapTo(given.outcome.time_ms);
  for (const Branch& branch : session_.latest()->branches) {
    if (branch.fork_ms <= session_.latestMs()) snapTo(branch.fork_ms);
  }
  return fork_ms;
}

std::optional<double> Branching::forkAtCursor() const { return forkNear(session_.cursorMs()); }

QString Branching::explain(double fork_ms) const {
  const double from_ms = fork_ms - session_.history()->run().dt_ms / 2;
  const int64_t undone =
      std::ranges::count_if(session_.history()->commands(), [&](const SpikeCommand& given) {
        return given.outcome.time_ms > from_ms && given.outcome.origin != kTrialsOrigin;
      });
  return QString("The run goes back to %1%2. What came after is kept as branch %3, to compare with.")
      .arg(formatModelTime(fork_ms),
           undone > 0 ? ", which undoes " + formatCount(undone, "command") : QString())
      .arg(session_.latest()->branches.size() + 1);
}

void Branching::branchAt(double fork_ms, std::vector<std::string> commands) {
  if (!session_.canSteer() || !awaited_.empty()) return;
  held_ = std::move(commands);
  awaited_ = fmt::format("rewind {:.12g}", fork_ms);
  resumes_ = !held_.empty() && !session_.latest()->paused;
  if (resumes_) session_.requestNow("pause");
  session_.requestNow(awaited_);
}

bool Branching::hold(const std::string& command) {
  if (!changesSpikes(command)) return false;
  if (asking_ || !awaited_.empty()) {
    held_.push_back(command);
    return true;
  }
  const std::optional<double> fork_ms = forkAtCursor();
  if (!fork_ms) return false;
  held_ = {command};
  fork_ms_ = *fork_ms;
  asking_ = true;
  emit session_.actingInPast();
  return true;
}

void Branching::answer(Answer answer) {
  if (!std::exchange(asking_, false)) return;
  if (answer == Answer::branch) return branchAt(fork_ms_, std::exchange(held_, {}));
  if (answer == Answer::cancel) {
    held_.clear();
    return session_.refreshViews();  // so that a control that was moved goes back
  }
  session_.backToNow();
  sendHeld();
}

void Branching::follow(const Frame& frame) {
  if (awaited_.empty()) return;
  const auto outcome = std::ranges::find(frame.outcomes, awaited_, &Outcome::command);
  if (outcome == frame.outcomes.end()) return;
  awaited_.clear();
  if (outcome->applied) {
    session_.backToNow();
    sendHeld();
  }
  held_.clear();
  if (resumes_) session_.requestNow("resume");
}

void Branching::abandon() {
  if (!std::exchange(awaited_, {}).empty()) held_.clear();
}

void Branching::sendHeld() {
  for (const std::string& command : std::exchange(held_, {})) session_.requestNow(command);
}

}  // namespace spikehelm::ui

#include "ui/store/outcome_log.h"

#include <cmath>

namespace spikehelm::ui {
namespace {

constexpr size_t kAnswerBytes = 32 << 20;
constexpr size_t kCommandBytes = 64 << 20;  // about 60,000 trials
constexpr size_t kParsedBytes = 400;        // of a Command's arguments

size_t heapBytesOf(const Outcome& outcome) {
  return heapBytes(outcome.origin, outcome.command, outcome.reason, outcome.details);
}

size_t bytesOnLine(const Outcome& outcome, bool changes_spikes) {
  const size_t bytes = sizeof outcome + heapBytesOf(outcome);
  return changes_spikes ? 2 * bytes + kParsedBytes : bytes;
}

}  // namespace

OutcomeLog::OutcomeLog(double dt_ms, size_t most)
    : dt_ms_(dt_ms), most_(most), answers_(kAnswerBytes, most) {}

void OutcomeLog::add(const Frame& frame) {
  if (most_ == 0) return;
  if (!frame.repeated) cut_.clear();
  for (const Outcome& outcome : frame.outcomes) {
    addToLine(outcome);
    // A recording has the repeated outcome alone.
    if (const auto first = cut_.find(keyOf(outcome)); first != cut_.end()) {
      cut_.erase(first);
    } else {
      answers_.push(outcome, heapBytesOf(outcome));
    }
  }
}

void OutcomeLog::addToLine(const Outcome& outcome) {
  std::optional<Command> command = applied_command(outcome);
  const bool changes = command && changes_spikes(*command);
  on_line_.push_back(outcome);
  changes_spikes_.push_back(changes);
  (changes ? command_bytes_ : other_bytes_) += bytesOnLine(outcome, changes);
  if (changes) commands_.push_back({outcome, std::move(*command)});

  const auto forgetOldest = [this](bool of_commands) {
    const auto place = std::ranges::find(changes_spikes_, of_commands) - changes_spikes_.begin();
    (of_commands ? command_bytes_ : other_bytes_) -= bytesOnLine(on_line_[place], of_commands);
    on_line_.erase(on_line_.begin() + place);
    changes_spikes_.erase(changes_spikes_.begin() + place);
  };
  for (; commands_.size() > 1 && command_bytes_ > kCommandBytes; commands_.pop_front()) {
    forgetOldest(true);
    has_forgotten_ = true;
  }
  const auto others = [this] { return on_line_.size() - commands_.size(); };
  while (others() > most_ || (others() > 1 && other_bytes_ > kAnswerBytes)) forgetOldest(false);
}

void OutcomeLog::cutAt(double time_ms) {
  while (!on_line_.empty() && on_line_.back().time_ms > time_ms - dt_ms_ / 2) {
    const bool changes = changes_spikes_.back();
    (changes ? command_bytes_ : other_bytes_) -= bytesOnLine(on_line_.back(), changes);
    if (changes) {
      cut_.insert(keyOf(on_line_.back()));
      commands_.pop_back();
    }
    on_line_.pop_back();
    changes_spikes_.pop_back();
  }
}

size_t OutcomeLog::bytes() const { return command_bytes_ + other_bytes_ + answers_.bytes(); }

std::pair<int64_t, std::string> OutcomeLog::keyOf(const Outcome& outcome) const {
  return {std::llround(outcome.time_ms / dt_ms_), outcome.command};
}

}  // namespace spikehelm::ui

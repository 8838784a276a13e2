// The engine's answers, in bounded memory and across rewinds.
#pragma once

#include <set>

#include "engine/protocol/command.h"
#include "engine/protocol/frame.h"
#include "ui/store/bounded_log.h"

namespace spikehelm::ui {

// An applied command that changes the spikes. Each trial has one of its own.
struct SpikeCommand {
  Outcome outcome;
  Command command;
};

class OutcomeLog {
 public:
  // `most` limits the answers, and the outcomes that change no spike. With 0, nothing at all is kept.
  OutcomeLog(double dt_ms, size_t most);

  void add(const Frame& frame);
  void cutAt(double time_ms);  // takes that time and all later ones off the line

  const std::deque<Outcome>& onLine() const { return on_line_; }
  const std::deque<SpikeCommand>& commands() const { return commands_; }
  const std::deque<Outcome>& answers() const { return answers_.items(); }
  bool hasForgottenCommands() const { return has_forgotten_; }
  size_t bytes() const;

 private:
  void addToLine(const Outcome& outcome);
  std::pair<int64_t, std::string> keyOf(const Outcome& outcome) const;

  double dt_ms_;
  size_t most_;
  std::deque<Outcome> on_line_;
  std::deque<bool> changes_spikes_;  // one for each of on_line_
  std::deque<SpikeCommand> commands_;
  size_t command_bytes_ = 0, other_bytes_ = 0;
  bool has_forgotten_ = false;
  BoundedLog<Outcome> answers_;
  std::multiset<std::pair<int64_t, std::string>> cut_;  // by step and text; the engine may repeat them
};

}  // namespace spikehelm::ui

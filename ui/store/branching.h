// Going back in time from the window, and acting there.
#pragma once

#include <QString>
#include <optional>
#include <string>
#include <vector>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

class Session;

class Branching {
 public:
  enum class Answer { branch, now, cancel };

  explicit Branching(Session& session) : session_(session) {}

  // Where a branch at about that time would begin: at a step, or at a command nearby, which it then undoes.
  // Empty unless the run can be steered and the time is past.
  std::optional<double> forkNear(double time_ms) const;
  std::optional<double> forkAtCursor() const;
  QString explain(double fork_ms) const;  // what a branch there would do

  // Rewinds. The commands are given at that very step, and not at all if the rewind is refused.
  void branchAt(double fork_ms, std::vector<std::string> commands = {});

  // Takes a command that changes spikes if the cursor is in the past, or if a branch is under way. In the
  // first case the session emits actingInPast(), and the command waits for answer().
  bool hold(const std::string& command);
  const std::vector<std::string>& held() const { return held_; }
  double heldForkMs() const { return fork_ms_; }
  void answer(Answer answer);

  void follow(const Frame& frame);
  void abandon();  // the link has changed, so the engine's answer may never come

 private:
  void sendHeld();

  Session& session_;
  std::vector<std::string> held_;
  double fork_ms_ = 0;
  std::string awaited_;  // the rewind
  bool asking_ = false, resumes_ = false;
};

}  // namespace spikehelm::ui

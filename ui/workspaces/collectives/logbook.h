// Follows the outcomes of a run: all its experiments, and the answers to one's own commands.
#pragma once

#include <deque>

#include "engine/protocol/command.h"
#include "ui/store/outcome_cursor.h"
#include "ui/workspaces/collectives/experiments.h"

namespace spikehelm::ui {

class History;
class Session;

// The newest experiments, whoever asked for them.
class Logbook {
 public:
  static constexpr size_t kMostKept = 100;

  void follow(const History& history);

  const std::deque<ExperimentPtr>& experiments() const { return experiments_; }  // oldest first
  const std::optional<LinkTrial>& link() const { return link_; }
  size_t entries() const { return entries_; }  // ever made, of both kinds

  // The newest run of each algorithm on the same problem as the very newest.
  std::vector<ExperimentPtr> rivals() const;

 private:
  OutcomeCursor cursor_;
  std::deque<ExperimentPtr> experiments_;
  std::optional<LinkTrial> link_;
  size_t entries_ = 0;
};

// Commands that belong together. All are sent at once, so that the last ones, which may put things back as
// they were, do not depend on the window.
class Errand {
 public:
  void start(Session& session, const std::vector<std::string>& commands);
  bool follow(const Session& session);  // true at the moment when it ends

  bool isUnderWay() const { return !awaited_.empty(); }
  const std::vector<Outcome>& answers() const { return answers_; }
  const QString& problem() const { return problem_; }  // the first refusal, or the loss of the engine

 private:
  OutcomeCursor cursor_;
  std::vector<std::string> awaited_;
  std::vector<Outcome> answers_;
  QString problem_;
};

}  // namespace spikehelm::ui

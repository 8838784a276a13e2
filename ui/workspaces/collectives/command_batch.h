#pragma once

#include <QString>

#include "ui/store/outcome_cursor.h"

namespace spikehelm::ui {

class Session;

// Sends several commands and collects their outcomes. All are sent at once, so that the last ones, which may
// restore the engine's settings, arrive even if the window closes.
class CommandBatch {
 public:
  void start(Session& session, const std::vector<std::string>& commands);
  bool follow(const Session& session);  // takes new outcomes; true once, when the last has come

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

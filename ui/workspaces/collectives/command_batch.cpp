#include "ui/workspaces/collectives/command_batch.h"

#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

void CommandBatch::start(Session& session, const std::vector<std::string>& commands) {
  *this = {};
  if (!session.canSteer()) return;
  cursor_.takeNew(*session.history());
  awaited_.assign(commands.begin(), commands.end());
  for (const std::string& command : commands) session.request(command);
}

bool CommandBatch::follow(const Session& session) {
  if (!isUnderWay()) return false;
  for (const Outcome* outcome : cursor_.takeNew(*session.history())) {
    const auto place = std::ranges::find(awaited_, outcome->command);
    if (place == awaited_.end()) continue;
    awaited_.erase(place);
    answers_.push_back(*outcome);
    if (!outcome->applied && problem_.isEmpty()) problem_ = describe(*outcome);
  }
  if (isUnderWay() && !session.canSteer()) {
    awaited_.clear();
    problem_ = "The engine went away before it had answered.";
  }
  return !isUnderWay();
}

}  // namespace spikehelm::ui

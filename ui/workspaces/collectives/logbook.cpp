#include "ui/workspaces/collectives/logbook.h"

#include <map>
#include <tuple>

#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

void Logbook::follow(const History& history) {
  const std::vector<const Outcome*> fresh = cursor_.takeNew(history);
  // Newest first, so that a long recording is not read only to be forgotten.
  std::vector<ExperimentPtr> found;
  std::optional<LinkTrial> link;
  for (auto each = fresh.rbegin(); each != fresh.rend(); ++each) {
    if (!link) link = readLinkTrial(**each);
    if (found.size() == kMostKept) continue;
    if (ExperimentPtr experiment = readExperiment(**each, history.run().ranks)) found.push_back(experiment);
  }
  entries_ += found.size() + (link ? 1 : 0);
  if (link) link_ = std::move(link);
  experiments_.insert(experiments_.end(), found.rbegin(), found.rend());
  while (experiments_.size() > kMostKept) experiments_.pop_front();
}

std::vector<ExperimentPtr> Logbook::rivals() const {
  const auto problem = [](const ExperimentPtr& e) {
    return std::tie(e->spec.collective, e->spec.root, e->spec.bytes, e->spec.op);
  };
  std::map<Algorithm, ExperimentPtr> newest;
  for (const ExperimentPtr& each : experiments_) {
    if (problem(each) == problem(experiments_.back())) newest[each->spec.algorithm] = each;
  }
  std::vector<ExperimentPtr> list;
  list.reserve(newest.size());
  for (const auto& entry : newest) list.push_back(entry.second);
  return list;
}

void Errand::start(Session& session, const std::vector<std::string>& commands) {
  *this = {};
  if (!session.canSteer()) return;
  cursor_.takeNew(*session.history());
  awaited_.assign(commands.begin(), commands.end());
  for (const std::string& command : commands) session.request(command);
}

bool Errand::follow(const Session& session) {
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

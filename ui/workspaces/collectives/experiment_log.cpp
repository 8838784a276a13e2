#include "ui/workspaces/collectives/experiment_log.h"

#include <tuple>

#include "engine/protocol/command.h"
#include "ui/store/history.h"

namespace spikehelm::ui {

void ExperimentLog::follow(const History& history) {
  const std::vector<const Outcome*> fresh = cursor_.takeNew(history);
  // Outcomes are read newest first, so that those beyond kMostKept need no parsing.
  std::vector<ExperimentPtr> found;
  std::optional<LinkTrial> link;
  for (auto each = fresh.rbegin(); each != fresh.rend(); ++each) {
    if (!link) link = readLinkTrial(**each);
    if (found.size() == kMostKept) continue;
    if (ExperimentPtr experiment = readExperiment(**each, history.run().ranks)) found.push_back(experiment);
  }
  for (const Outcome* outcome : fresh) {
    if (const auto command = applied_command(*outcome); !command || !command->is("crossover")) continue;
    crossover_ = *outcome;
    ++entries_;
  }
  entries_ += found.size() + (link ? 1 : 0);
  if (link) link_ = std::move(link);
  experiments_.insert(experiments_.end(), found.rbegin(), found.rend());
  while (experiments_.size() > kMostKept) experiments_.pop_front();
}

std::map<Algorithm, ExperimentPtr> ExperimentLog::newestByAlgorithm() const {
  const auto problem = [](const ExperimentPtr& e) {
    return std::tie(e->spec.collective, e->spec.root, e->spec.bytes, e->spec.op);
  };
  std::map<Algorithm, ExperimentPtr> newest;
  for (const ExperimentPtr& each : experiments_) {
    if (problem(each) == problem(experiments_.back())) newest[each->spec.algorithm] = each;
  }
  return newest;
}

}  // namespace spikehelm::ui

#pragma once

#include <deque>
#include <map>

#include "ui/store/outcome_cursor.h"
#include "ui/workspaces/collectives/experiments.h"

namespace spikehelm::ui {

class History;

// The newest experiments, whoever asked for them.
class ExperimentLog {
 public:
  static constexpr size_t kMostKept = 100;

  void follow(const History& history);

  const std::deque<ExperimentPtr>& experiments() const { return experiments_; }  // oldest first
  const std::optional<LinkTrial>& link() const { return link_; }
  const std::optional<Outcome>& crossover() const { return crossover_; }
  size_t entries() const { return entries_; }  // how many of these it has ever logged

  // The newest experiment of each algorithm, among those with the same collective, root, size and operator as
  // the very newest.
  std::map<Algorithm, ExperimentPtr> newestByAlgorithm() const;

 private:
  OutcomeCursor cursor_;
  std::deque<ExperimentPtr> experiments_;
  std::optional<LinkTrial> link_;
  std::optional<Outcome> crossover_;
  size_t entries_ = 0;
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/workspaces/collectives/command_batch.h"
#include "ui/workspaces/collectives/experiment_log.h"
#include "ui/workspaces/collectives/laboratory_page.h"
#include "ui/workspaces/collectives/side_by_side_rounds.h"

class QComboBox;

namespace spikehelm::ui {

class ProblemForm;

// Runs a collective by two algorithms, and shows any two of the run's experiments.
class RoundsPage : public LaboratoryPage {
 public:
  RoundsPage(Session& session, const ExperimentLog& log);

  void showRun() override;
  void refresh() override;

 private:
  CollectiveSpec chosenSpec(size_t side) const;
  void offerAlgorithms();
  void showPlan();
  void showNewest();
  void present(const SideBySideRounds::Pair& pair);
  void run();

  Session& session_;
  const ExperimentLog& log_;
  CommandBatch batch_;
  ExperimentPtr newest_;                // as of the last look at the logbook
  std::vector<ExperimentPtr> offered_;  // in the order of the lists of experiments
  std::optional<Collective> algorithms_for_;
  ProblemForm* form_;
  std::array<QComboBox*, 2> algorithms_, shown_;
  QPushButton* run_;
  SideBySideRounds* rounds_;
  QLabel* remark_;
};

}  // namespace spikehelm::ui

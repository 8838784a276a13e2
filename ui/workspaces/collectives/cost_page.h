#pragma once

#include "ui/workspaces/collectives/command_batch.h"
#include "ui/workspaces/collectives/experiment_log.h"
#include "ui/workspaces/collectives/laboratory_page.h"

class QLabel;
class QPushButton;

namespace spikehelm::ui {

class Panel;
class PlotView;
class ProblemForm;

// What a message costs, and how well that predicts each algorithm.
class CostPage : public LaboratoryPage {
 public:
  CostPage(Session& session, const ExperimentLog& log);

  void showRun() override;
  void refresh() override;

 private:
  void measure();
  void showResults();

  Session& session_;
  const ExperimentLog& log_;
  CommandBatch batch_;
  std::optional<size_t> entries_shown_;
  ProblemForm* form_;
  QPushButton* measure_;
  QLabel *remark_, *fit_;
  Panel* times_panel_;
  PlotView *ping_pong_, *times_;
};

}  // namespace spikehelm::ui

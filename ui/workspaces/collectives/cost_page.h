#pragma once

#include "ui/workspaces/collectives/laboratory_page.h"
#include "ui/workspaces/collectives/logbook.h"

class QLabel;
class QPushButton;

namespace spikehelm::ui {

class Panel;
class PlotView;
class ProblemForm;

// What a message costs, and how well that predicts each algorithm.
class CostPage : public LaboratoryPage {
 public:
  CostPage(Session& session, const Logbook& logbook);

  void showRun() override;
  void refresh() override;

 private:
  void measure();
  void showResults();

  Session& session_;
  const Logbook& logbook_;
  Errand errand_;
  std::optional<size_t> entries_shown_;
  ProblemForm* form_;
  QPushButton* measure_;
  QLabel *remark_, *fit_;
  Panel* times_panel_;
  PlotView *ping_pong_, *times_;
};

}  // namespace spikehelm::ui

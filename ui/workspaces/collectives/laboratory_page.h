#pragma once

#include <QWidget>

#include "ui/workspaces/collectives/command_batch.h"

namespace spikehelm::ui {

class ExperimentLog;

// One page of the Collectives workspace.
class LaboratoryPage : public QWidget {
 public:
  explicit LaboratoryPage(Session& session) : session_(session) {}

  virtual void showRun() = 0;
  virtual void refresh() = 0;  // only while on show, and once there is a frame

 protected:
  Session& session_;
  CommandBatch batch_;
};

// Runs a collective by two algorithms, and shows any two of the run's experiments.
LaboratoryPage* makeRoundsPage(Session& session, const ExperimentLog& log);

// What a message costs, and how well that predicts each algorithm.
LaboratoryPage* makeCostPage(Session& session, const ExperimentLog& log);

// Every algorithm of a collective against the size and the ranks.
LaboratoryPage* makeCrossoverPage(Session& session, const ExperimentLog& log);

// A watched program's own algorithm, beside the textbook's.
LaboratoryPage* makeProgramPage(Session& session);

}  // namespace spikehelm::ui

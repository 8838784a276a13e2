#pragma once

#include "ui/widgets/workspace.h"
#include "ui/workspaces/collectives/experiment_log.h"
#include "ui/workspaces/collectives/lesson_file.h"

class QPushButton;
class QStackedWidget;
class QTabBar;

namespace spikehelm::ui {

class LaboratoryPage;
class LessonPage;

// The laboratory: a collective's rounds, what a message costs, crossovers, the lessons, and a watched
// program's own algorithm.
class CollectivesWorkspace : public Workspace {
 public:
  explicit CollectivesWorkspace(Session& session);

  static CollectivesWorkspace& in(QWidget& window);
  LessonPage& openLesson(int number,
                         std::vector<LessonFile> course = {});  // from 1; no course keeps the last

  bool hasTimeAxis() const override { return false; }

 protected:
  void showRun() override;
  void refresh() override;
  double magnificationIn(QSize window) const override;

 private:
  LaboratoryPage& page(int index) const;

  ExperimentLog log_;
  QTabBar* tabs_;
  QStackedWidget* pages_;
  LessonPage* lessons_;
  QPushButton* present_;
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/widgets/workspace.h"
#include "ui/workspaces/collectives/experiment_log.h"

class QPushButton;
class QStackedWidget;
class QTabBar;

namespace spikehelm::ui {

class LaboratoryPage;
class LessonPage;

// The laboratory: a collective's rounds, what a message costs, and the lessons.
class CollectivesWorkspace : public Workspace {
 public:
  explicit CollectivesWorkspace(Session& session);

  static CollectivesWorkspace& in(QWidget& window);
  LessonPage& openLesson(int number);  // from 1

  bool hasTimeAxis() const override { return false; }
  void setPresenting(bool presenting) override;

 protected:
  void showRun() override;
  void refresh() override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  LaboratoryPage& page(int index) const;
  void togglePresenting();
  void suitTextToRoom();

  ExperimentLog log_;
  QTabBar* tabs_;
  QStackedWidget* pages_;
  LessonPage* lessons_;
  QPushButton* present_;
  bool presenting_ = false;
  double magnification_ = 1;
};

}  // namespace spikehelm::ui

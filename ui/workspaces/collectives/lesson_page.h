#pragma once

#include "ui/workspaces/collectives/laboratory_page.h"
#include "ui/workspaces/collectives/lessons.h"

class QButtonGroup;
class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;

namespace spikehelm::ui {

class SideBySideRounds;
class PlotView;

// Leads through a lesson: read, predict, run, and see what the ranks did.
class LessonPage : public LaboratoryPage {
 public:
  explicit LessonPage(Session& session);

  QWidget* chooser() const;  // of the lesson; for the owner to place
  void setCourse(std::vector<LessonFile> course);
  const std::vector<LessonFile>& course() const { return course_; }
  void open(int number);  // from 1, and from its beginning

  const std::optional<LessonResult>& finding() const { return finding_; }
  const QString& problem() const { return problem_; }  // why there can be no finding
  const Lesson& lesson() const { return lesson_; }

  void showRun() override;  // starts the lesson afresh
  void refresh() override;

 private:
  QWidget* makeText();
  QWidget* makePlots();
  int number() const;
  bool prepare();
  void run();
  void conclude();
  void showText();
  void showFigures(const LessonFigures& figures);

  std::vector<LessonFile> course_;
  Lesson lesson_;
  bool has_begun_ = false;
  std::optional<LessonResult> finding_;
  QString problem_;

  QComboBox* chooser_;
  QLabel *title_, *story_, *question_, *verdict_, *evidence_, *moral_;
  QButtonGroup* choices_;
  QPushButton *run_, *again_, *next_;
  QStackedWidget* figures_;
  SideBySideRounds* rounds_;
  std::array<QLabel*, 2> plot_titles_{}, plot_remarks_{};
  std::array<PlotView*, 2> plots_{};
};

}  // namespace spikehelm::ui

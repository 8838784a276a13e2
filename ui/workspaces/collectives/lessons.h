// The guided lessons. None stores its answer, which is worked out from what the ranks did.
#pragma once

#include <QStringList>
#include <array>
#include <functional>

#include "ui/plot/plot.h"
#include "ui/workspaces/collectives/experiments.h"
#include "ui/workspaces/collectives/lesson_file.h"

namespace spikehelm::ui {

class History;

// Either two experiments to step through, or plots.
struct LessonFigures {
  std::array<ExperimentPtr, 2> rounds;
  std::vector<CaptionedPlot> plots;  // two at most
};

struct LessonResult {
  qsizetype answer = -1;  // a place in the choices
  QString evidence, moral;
  LessonFigures figures;
};

struct Lesson {
  QString story, question;
  QStringList choices;
  LessonFigures before;
  std::vector<std::string> commands;

  // Takes the commands' outcomes, all applied. Throws std::runtime_error if they do not settle the question.
  std::function<LessonResult(const std::vector<Outcome>&, const History&)> evaluate;
};

// For the run as it stands, which must have a frame and two ranks or more. Throws InputError.
Lesson makeLesson(const LessonFile& file, const History& history);

}  // namespace spikehelm::ui

// The guided lessons. None stores its answer, which is worked out from what the ranks did.
#pragma once

#include <QStringList>
#include <array>
#include <functional>

#include "engine/protocol/command.h"
#include "ui/plot/plot.h"
#include "ui/workspaces/collectives/experiments.h"

namespace spikehelm::ui {

class History;

constexpr std::array kLessonTitles = {"Telling everybody", "Rounds or bytes?", "Where the brackets go",
                                      "The price of a message", "The cortex's spikes"};
constexpr int kLessonCount = kLessonTitles.size();

// Either two experiments to step through, or plots.
struct LessonFigures {
  std::array<ExperimentPtr, 2> rounds;
  std::vector<std::pair<QString, Plot>> plots;  // with their titles; two at most
};

struct LessonResult {
  qsizetype answer = -1;  // a place in the choices
  QString evidence;
  LessonFigures figures;
};

struct Lesson {
  QString story, question;
  QStringList choices;
  LessonFigures before;
  std::vector<std::string> commands;

  // Takes the commands' outcomes, all applied. Throws std::runtime_error if they do not settle the question.
  std::function<LessonResult(const std::vector<Outcome>&, const History&)> evaluate;
  QString moral;
};

// For the run as it stands, which must have a frame and two ranks or more.
Lesson makeLesson(int number, const History& history);

Lesson exchangeLesson(const History& history);  // the last, in exchange_lesson.cpp

}  // namespace spikehelm::ui

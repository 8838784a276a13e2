// A lesson as it is written down. docs/lesson-files.md describes the format.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/protocol/command.h"
#include "engine/teaching/machine/machine.h"
#include "ui/workspaces/collectives/formula.h"

namespace spikehelm::ui {

constexpr size_t kMostChoices = 4;

struct LessonRun {
  std::string name;
  LessonText command;               // of the laboratory, or `exchange KIND`
  std::optional<Topology> network;  // the collective is modelled on it, and not run
  uint32_t nodes = 0;

  Command parsed(const NamedValues& values) const;  // throws InputError
};

struct LessonChoice {
  LessonText text, when;
};

struct LessonBar {
  LessonText label, value;
};

// The figure of one run, or else bars.
struct LessonFigure {
  std::optional<size_t> run;
  LessonText title, axis;
  std::vector<LessonBar> bars;
};

struct LessonFile {
  QString title;
  LessonText story, question, evidence, moral;
  std::vector<LessonRun> runs;
  std::vector<LessonChoice> choices;
  std::vector<LessonFigure> figures;
};

// What is known before any run.
NamedValues valuesBeforeRun(uint32_t ranks, double exchange_interval_s);

// Whether a run's figure is a drawing of rounds, and not a plot.
bool drawsRounds(const Command& command);

// Both throw InputError, which names the file and the line. A course is one file, or a folder's .toml files
// in the order of their names.
LessonFile readLessonFile(const std::filesystem::path& path);
std::vector<LessonFile> readCourse(const std::filesystem::path& path);

struct LessonSource {
  const char *name, *text;
};

std::vector<LessonSource> builtInLessonSources();
const std::vector<LessonFile>& builtInLessons();

}  // namespace spikehelm::ui

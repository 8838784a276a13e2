#pragma once

#include <QSize>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "catalyst/tunnel/tunnel.h"
#include "ui/workspaces/collectives/lesson_file.h"

namespace spikehelm::view {

struct Options {
  std::optional<std::filesystem::path> run;  // empty: start an engine
  SshOptions ssh;
  std::optional<std::filesystem::path> compare;  // another run's folder
  std::optional<std::filesystem::path> screenshot;
  std::string workspace;  // empty: the first, or the comparison if there is one
  std::optional<QSize> size;
  std::optional<std::string> theme;  // "dark" or "light"
  std::optional<std::string> figure, area;
  std::optional<std::filesystem::path> out;  // of the figure
  std::optional<double> time_ms, span_ms;
  std::optional<int> ready_descriptor;
  bool list_figures = false;
  bool tour = false;
  bool help = false;  // the parser has answered --help, --manual or --complete, and nothing is left to do

  // Of `spikehelm lesson`, which arrives as a first argument --lesson.
  bool teach = false;
  std::optional<int> lesson;
  std::vector<ui::LessonFile> course;         // empty for the built-in lessons
  std::optional<std::filesystem::path> kept;  // the run folder
  std::optional<std::string> bind;
  int ranks = 16;
  bool present = false, rehearse = false, print = false;
};

// Throws InputError.
Options parseOptions(const std::vector<std::string>& arguments);

// Throws InputError if a picture could not be saved there, so that nobody waits in vain.
void checkPicturePath(const std::filesystem::path& path);

}  // namespace spikehelm::view

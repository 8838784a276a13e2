#include "app/view/options.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/base/error.h"
#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/saving.h"
#include "ui/workspaces/collectives/lessons.h"

namespace spikehelm::view {
namespace {

namespace fs = std::filesystem;

constexpr int kLargestSide = 8192;
constexpr int kFewestRanks = 2, kMostRanks = 64;

QSize parseSize(std::string_view word) {
  const size_t cross = std::min(word.find('x'), word.size());
  const double width = parse_number(word.substr(0, cross)).value_or(0);
  const double height = parse_number(word.substr(std::min(cross + 1, word.size()))).value_or(0);
  constexpr QSize kLeast = ui::MainWindow::kLeastSize;
  if (width < kLeast.width() || height < kLeast.height() || std::max(width, height) > kLargestSide) {
    refuse("--size must be WIDTHxHEIGHT, from {}x{} to {}x{}, not {}", kLeast.width(), kLeast.height(),
           kLargestSide, kLargestSide, in_quotes(word));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

std::string parseWorkspace(std::string_view word) {
  const std::vector<std::string> names = ui::MainWindow::workspaceNames();
  const auto found = std::ranges::find(names, to_lower(word));
  if (found == names.end()) refuse("unknown workspace {}; {}", in_quotes(word), suggest(word, names));
  return *found;
}

int parseWhole(std::string_view what, std::string_view word, int least, int most) {
  const double number = parse_number(word).value_or(0);
  if (!(number >= least && number <= most) || number != static_cast<int>(number))
    refuse("{} must be a whole number from {} to {}, not {}", what, least, most, in_quotes(word));
  return static_cast<int>(number);
}

double parseTime(std::string_view word) {
  const double time_ms = parse_number(word).value_or(0);
  if (!(time_ms > 0) || !std::isfinite(time_ms))
    refuse("--time must be a model time in ms, above 0, not {}", in_quotes(word));
  return time_ms;
}

void checkFigureOptions(const Options& options) {
  if (options.figure.has_value() != options.out.has_value())
    refuse("--figure NAME and --out FILE go together");
  if ((options.figure || options.time_ms || options.area) && !options.run)
    refuse("--figure, --time and --area need a run folder");
  if ((options.time_ms || options.area) && !options.figure && !options.screenshot)
    refuse("--time and --area need --figure or --screenshot");
  if (!options.out) return;
  ui::figureFormatOf(*options.out);
  checkPicturePath(*options.out);
}

}  // namespace

std::string lessonUsage() {
  std::string titles;
  for (int i = 0; i < ui::kLessonCount; ++i) titles += fmt::format("  {}  {}\n", i + 1, ui::kLessonTitles[i]);
  return fmt::format(R"(Usage: spikehelm lesson [N] [OPTIONS]

Starts a small cortex, and opens the window on lesson N (default 1).

{}
  --ranks R          MPI ranks, from {} to {} (default 16)
  --present          start in presenter mode, with large text
  --rehearse         go through lesson N, or all, print the answers and the delays, then exit
  --screenshot FILE  save a PNG of the window, after the runner if there is one, then exit
  --size WxH         the size of the window, as in 1280x720
  --theme NAME       dark or light
)",
                     titles, kFewestRanks, kMostRanks);
}

std::string usage() {
  return fmt::format(R"(Usage: spikehelm view DIR [OPTIONS]
       spikehelm --tour [OPTIONS]

Opens the window on the engine that is running in DIR, or on its recording if the run has ended.
DIR is a run folder or a copy of its connection.json or watch.json.

  --workspace NAME   the workspace to show: {}
  --screenshot FILE  save a PNG of the window once data has arrived, then exit
  --size WxH         the size of the window, as in 1280x720
  --theme NAME       dark or light
  --figure NAME      save one figure to the file of --out, then exit; needs no display
  --out FILE         ends in .png, .svg, .pdf, or .csv for the figure's data
  --list-figures     print the figures' names, then exit
  --time MS          the cursor's model time in the figure or screenshot (default: the end)
  --area NAME        the area that is selected there
  --tour             start cortex, stimulate V1, rebalance, print the result and save a picture
{})",
                     join(ui::MainWindow::workspaceNames()), SshOptions::help());
}

void checkPicturePath(const fs::path& path) {
  refuse_run_file(path);
  std::error_code error;
  if (const fs::file_status status = fs::status(path, error);
      fs::exists(status) && !fs::is_regular_file(status)) {
    refuse("{}: this is not a file", path.string());
  }
  if (access((fs::absolute(path).parent_path() / ".").c_str(), W_OK) != 0) {
    refuse("{}: cannot be written: {}", path.string(), to_lower(std::strerror(errno)));
  }
}

Options parseOptions(const std::vector<std::string>& arguments) {
  static const std::vector<std::string> kKnown = [] {
    std::vector<std::string> names = SshOptions::names();
    names.insert(names.begin(), {"--workspace", "--screenshot", "--size", "--tour", "--theme", "--figure",
                                 "--out", "--list-figures", "--time", "--area", "--help"});
    return names;
  }();
  static const std::vector<std::string> kKnownToLessons = {
      "--ranks", "--present", "--rehearse", "--theme", "--screenshot", "--size", "--help"};
  Options options;
  options.teach = !arguments.empty() && arguments[0] == "--lesson";
  if (options.teach) options.workspace = "collectives";
  const std::vector<std::string>& known = options.teach ? kKnownToLessons : kKnown;
  bool options_ended = false;
  for (size_t i = options.teach ? 1 : 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const std::string name = word.substr(0, word.find('='));
    const auto value = [&] {
      std::string given = name != word               ? word.substr(name.size() + 1)
                          : i + 1 < arguments.size() ? arguments[++i]
                                                     : "";
      if (given.empty() || given.starts_with("--")) refuse("{} needs a value", name);
      return given;
    };
    if (options.teach && !word.starts_with('-')) {
      if (options.lesson) refuse("unexpected {}: the window opens on one lesson", in_quotes(word));
      options.lesson = parseWhole("the lesson", word, 1, ui::kLessonCount);
    } else if (options.teach && name == "--ranks") {
      options.ranks = parseWhole(name, value(), kFewestRanks, kMostRanks);
    } else if (options.teach && word == "--present") {
      options.present = true;
    } else if (options.teach && word == "--rehearse") {
      options.rehearse = true;
    } else if (!options.teach && word == "--" && !options_ended) {
      options_ended = true;
    } else if (options_ended || !word.starts_with('-')) {
      if (options.run) refuse("unexpected {}: the window shows one run", in_quotes(word));
      if (word.empty()) refuse("the name of the run folder is empty");
      options.run = word;
    } else if (!options.teach && name == "--workspace") {
      options.workspace = parseWorkspace(value());
    } else if (name == "--screenshot") {
      options.screenshot = value();
    } else if (name == "--theme") {
      options.theme = to_lower(value());
      if (options.theme != "dark" && options.theme != "light")
        refuse("--theme must be dark or light, not {}", in_quotes(*options.theme));
    } else if (!options.teach && name == "--figure") {
      options.figure = value();
    } else if (!options.teach && name == "--out") {
      options.out = value();
    } else if (!options.teach && name == "--area") {
      options.area = value();
    } else if (!options.teach && name == "--time") {
      options.time_ms = parseTime(value());
    } else if (!options.teach && word == "--list-figures") {
      options.list_figures = true;
    } else if (name == "--size") {
      options.size = parseSize(value());
    } else if (!options.teach && word == "--tour") {
      options.tour = true;
    } else if (word == "--help" || word == "-h") {
      options.help = true;
    } else if (options.teach || !options.ssh.take(name, value)) {
      refuse("unknown option {}; {}", in_quotes(word), suggest(word, known));
    }
  }
  if (options.tour && options.run) refuse("--tour starts an engine of its own, so it takes no run folder");
  options.ssh.check();
  if (!options.ssh.host.empty() && !options.run && !options.help)
    refuse("--ssh needs the run's folder on that machine, or a copy of its connection file");
  checkFigureOptions(options);
  return options;
}

}  // namespace spikehelm::view

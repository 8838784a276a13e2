#include "app/view/options.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "engine/base/arguments/options.h"
#include "engine/base/run_files.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/saving.h"
#include "ui/workspaces/collectives/lesson_file.h"

namespace spikehelm::view {
namespace {

namespace fs = std::filesystem;
using cli::Text;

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

double parseTime(std::string_view option, std::string_view word) {
  const double time_ms = parse_number(word).value_or(0);
  if (!(time_ms > 0)) refuse("{} must be a model time in ms, above 0, not {}", option, in_quotes(word));
  return time_ms;
}

void checkFigureOptions(const Options& options) {
  if (options.figure.has_value() != options.out.has_value())
    refuse("--figure NAME and --out FILE go together");
  if ((options.figure || options.time_ms || options.area) && !options.run)
    refuse("--figure, --time and --area need a run folder");
  if ((options.time_ms || options.area) && !options.figure && !options.screenshot)
    refuse("--time and --area need --figure or --screenshot");
  if (options.span_ms && !(options.run && (options.figure || options.screenshot)))
    refuse("--span needs a run folder, and --figure or --screenshot");
  if (!options.out) return;
  ui::figureFormatOf(*options.out);
  checkPicturePath(*options.out);
}

cli::Option nameOption(Text name, Text value, Text help, auto& target) {
  return {name, value, help, [&target](Text text) {
            if (text.empty()) refuse("the name is empty");
            target = text;
          }};
}

std::vector<cli::Option> windowOptions(Options& options) {
  const auto take_theme = [&](Text text) {
    options.theme = to_lower(text);
    if (options.theme != "dark" && options.theme != "light")
      refuse("--theme must be dark or light, not {}", in_quotes(text));
  };
  return {nameOption("--screenshot", "FILE", "Saves a PNG of the window once data has arrived, then exits",
                     options.screenshot),
          {"--size", "WxH", "The size of the window, as in 1280x720",
           [&](Text text) { options.size = parseSize(text); }},
          {"--theme", "NAME", "dark or light", take_theme, {"dark", "light"}}};
}

cli::Usage lessonUsage(Options& options) {
  std::vector<std::string> lessons;
  for (const ui::LessonFile& lesson : ui::builtInLessons())
    lessons.push_back(fmt::format("{} ({})", lessons.size() + 1, lesson.title.toStdString()));
  const auto take_lesson = [&options, count = lessons.size()](Text word) {
    if (parse_number(word)) {
      options.lesson = static_cast<int>(cli::whole_number_from(word, 1, count));
    } else {
      options.course = ui::readCourse(word);
    }
  };
  cli::Usage usage{
      "spikehelm lesson",
      "Starts a small cortex, and opens the window on a lesson (default 1).",
      {{.name = "LESSON",
        .help = "A lesson's file, a folder of them, or one of these: " + join(lessons),
        .take = take_lesson,
        .choices = {cli::kFileNames},

        .optional = true},
       nameOption("--out", "DIR", "Keeps the run in this new folder, and prints what to hand to the class",
                  options.kept),
       nameOption("--bind", "ADDRESS",
                  "With --out: lets other machines join there, as in 0.0.0.0; the link is not encrypted",
                  options.bind),
       cli::flag("--print", "Prints the numbered lesson's file, to copy and change", options.print),
       cli::whole_option(
           "--ranks", "R",
           fmt::format("MPI ranks, from {} to {} (default {})", kFewestRanks, kMostRanks, options.ranks),
           options.ranks, kFewestRanks, kMostRanks),
       cli::flag("--present", "Starts in presenter mode, with large text", options.present),
       cli::flag(
           "--rehearse",
           "Goes through the lesson, or all, and prints the answers and the delays, before any screenshot",
           options.rehearse)}};
  usage.why_no_extra = "the window opens on one lesson, or on a folder of them";
  usage.add(windowOptions(options));
  return usage;
}

cli::Usage viewUsage(Options& options) {
  cli::Usage usage{
      "spikehelm view",
      "Opens the window on the engine that is running in DIR, or on its recording if the run has ended.",
      {nameOption("DIR", "", "A run folder, or a copy of its connection.json or watch.json", options.run),
       cli::choice_option("--workspace", "NAME", "The workspace to show", ui::MainWindow::workspaceNames(),
                          "overview", [&](Text name) { options.workspace = name; }),
       nameOption("--compare", "OTHER",
                  "Another run's folder, to compare DIR with in the Experiment workspace", options.compare),
       nameOption("--figure", "NAME", "Saves one figure to the file of --out, then exits; needs no display",
                  options.figure),
       nameOption("--out", "FILE", "Ends in .png, .svg, .pdf, or .csv for the figure's data", options.out),
       cli::flag("--list-figures", "Prints the figures' names, then exits", options.list_figures),
       {"--time", "MS", "The cursor's model time in the figure or screenshot (default: the end)",
        [&](Text text) { options.time_ms = parseTime("--time", text); }},
       {"--span", "MS", "How much model time the time axes show there, up to the cursor",
        [&](Text text) { options.span_ms = parseTime("--span", text); }},
       nameOption("--area", "NAME", "The area that is selected there", options.area),
       cli::whole_option("--ready-fd", "N",
                         "Writes a line to this descriptor, and closes it, once the run is on show",
                         options.ready_descriptor, 3, 1 << 20),
       cli::flag(
           "--tour",
           "With no DIR: starts cortex, stimulates V1, rebalances, prints the result and saves a picture",
           options.tour)}};
  usage.options[0].optional = true;
  usage.why_no_extra = "the window shows one run";
  usage.add(windowOptions(options));
  usage.add(options.ssh.options());
  return usage;
}

}  // namespace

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
  Options options;
  options.teach = !arguments.empty() && arguments[0] == "--lesson";
  if (options.teach) options.workspace = "collectives";
  options.help = options.teach ? !parse_arguments(lessonUsage(options), cli::Words(arguments).subspan(1))
                               : !parse_arguments(viewUsage(options), arguments);
  if (options.print && !options.lesson) refuse("--print needs a lesson's number");
  if (options.bind && !options.kept) refuse("--bind needs --out, where the class's file is kept");
  if (options.tour && options.run) refuse("--tour starts an engine of its own, so it takes no run folder");
  if (options.compare && !options.run)
    refuse("--compare needs two run folders: spikehelm view DIR --compare OTHER");
  options.ssh.check();
  if (!options.ssh.host.empty() && !options.run)
    refuse("--ssh needs the run's folder on that machine, or a copy of its connection file");
  checkFigureOptions(options);
  return options;
}

}  // namespace spikehelm::view

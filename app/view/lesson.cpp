#include "app/view/lesson.h"

#include <unistd.h>

#include <QAbstractButton>
#include <QDeadlineTimer>
#include <QFile>
#include <QSlider>

#include "app/view/local_engine.h"
#include "app/view/viewer.h"
#include "engine/base/clock.h"
#include "engine/base/run_files.h"
#include "ui/workspaces/collectives/collectives_workspace.h"
#include "ui/workspaces/collectives/lesson_page.h"

namespace spikehelm::view {
namespace {

// The time since this process started. That includes loading libraries, and its time as `spikehelm` before
// the exec.
double processAgeSeconds() {
  QFile status("/proc/self/stat");
  if (!status.open(QIODevice::ReadOnly)) fail("/proc/self/stat cannot be read");
  const QByteArray line = status.readAll();
  constexpr int kStartField = 19;  // counted from the one after the program's name
  const double ticks = line.mid(line.lastIndexOf(')') + 2).split(' ').value(kStartField).toDouble();
  return read_clock(CLOCK_BOOTTIME) - ticks / sysconf(_SC_CLK_TCK);
}

void processEventsBriefly(Viewer& viewer) {
  const QDeadlineTimer waited(30);
  viewer.waitUntil([&] { return waited.hasExpired(); });
}

std::string takeLesson(Viewer& viewer, int number) {
  const ui::LessonPage& page = ui::CollectivesWorkspace::in(viewer.window()).openLesson(number);
  const auto press = [&](const char* name) {
    page.findChild<QAbstractButton*>(name)->click();
    processEventsBriefly(viewer);
  };
  if (!page.problem().isEmpty()) refuse("{}", page.problem().toStdString());
  press("Choice 1");
  const Stopwatch running;
  press("Run it");
  viewer.waitUntil([&] { return page.finding() || !page.problem().isEmpty(); });
  const double seconds = running.elapsed();
  if (!page.finding()) fail("lesson {} failed: {}", number, page.problem().toStdString());

  const ui::LessonResult& finding = *page.finding();
  if (const ui::ExperimentPtr& quicker = finding.figures.rounds[1]) {
    auto* round = page.findChild<QSlider*>("Round");
    while (round->value() < round->maximum()) press("Next");
    round->setValue(std::max<int>(quicker->rounds - 1, 1));  // where a picture shows both at work
  }
  return fmt::format("{}. {} (ran in {:.1f} s)\n   {}\n   {}. {}\n", number,
                     page.course().at(number - 1).title.toStdString(), seconds,
                     page.lesson().question.toStdString(),
                     page.lesson().choices.value(finding.answer, "None of the choices").toStdString(),
                     finding.evidence.toStdString());
}

}  // namespace

// Small and slow, which leaves the cores to the window and the experiments.
std::vector<std::string> lessonEngineCommand(int ranks, const std::optional<std::string>& bind) {
  std::vector<std::string> words = cortexCommand(ranks, 0.02);
  words.insert(words.end(), {"--scale", "0.25", "--backend", "cpu"});
  if (bind) words.insert(words.end(), {"--bind", *bind});
  return words;
}

std::string handout(Viewer& viewer, const std::filesystem::path& folder, bool is_bound) {
  viewer.waitUntil([&] { return viewer.session().canSteer(); });
  const std::filesystem::path whole = std::filesystem::absolute(folder);
  return fmt::format(
      "Hand the class a copy of {0}. It lets them watch, but not steer. They run:\n"
      "  spikehelm view watch.json --workspace collectives{1}\n"
      "Keep connection.json to yourself. Afterwards, {2} is a recording of every experiment, which they can "
      "open in the same way.\n",
      shell_word((whole / kWatchFile).string()),
      is_bound ? ""
               : "\nOn another machine they add --ssh and this machine's name, unless you start the lesson "
                 "with --bind.",
      shell_word(whole.string()));
}

std::string rehearse(Viewer& viewer, std::optional<int> lesson) {
  viewer.waitUntil([&] { return viewer.session().canSteer(); });
  viewer.session().publish();
  processEventsBriefly(viewer);
  const double start_s = processAgeSeconds();
  Stopwatch since_tick;
  double stall_s = 0;  // the longest time for which the event loop did not come round
  QTimer ticker;
  ticker.setTimerType(Qt::PreciseTimer);
  ticker.callOnTimeout([&] { stall_s = std::max(stall_s, since_tick.lap()); });
  ticker.start(5);
  std::string report;
  const auto count =
      static_cast<int>(ui::CollectivesWorkspace::in(viewer.window()).openLesson(1).course().size());
  for (int number = lesson.value_or(1); number <= lesson.value_or(count); ++number)
    report += takeLesson(viewer, number);
  return report +
         fmt::format(
             "\nOn {} ranks, the lesson was on show after {:.1f} s. From then on, the window took at "
             "most {:.0f} ms to respond.\n",
             viewer.session().history()->run().ranks, start_s, 1000 * stall_s);
}

}  // namespace spikehelm::view

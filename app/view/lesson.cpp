#include "app/view/lesson.h"

#include <unistd.h>

#include <QAbstractButton>
#include <QElapsedTimer>
#include <QFile>
#include <QSlider>
#include <ctime>

#include "app/view/viewer.h"
#include "engine/base/files.h"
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
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec + now.tv_nsec / 1e9 - ticks / sysconf(_SC_CLK_TCK);
}

// Finds the longest time for which the event loop did not come round.
class StallWatch {
 public:
  StallWatch() {
    since_tick_.start();
    ticker_.setTimerType(Qt::PreciseTimer);
    QObject::connect(&ticker_, &QTimer::timeout,
                     [this] { longest_ms_ = std::max(longest_ms_, since_tick_.restart()); });
    ticker_.start(5);
  }

  qint64 longestMs() const { return longest_ms_; }

 private:
  QTimer ticker_;
  QElapsedTimer since_tick_;
  qint64 longest_ms_ = 0;
};

void processEventsBriefly(Viewer& viewer) {
  QElapsedTimer waited;
  waited.start();
  viewer.waitUntil([&] { return waited.hasExpired(30); });
}

std::string takeLesson(Viewer& viewer, int number) {
  const ui::LessonPage& page = ui::CollectivesWorkspace::in(viewer.window()).openLesson(number);
  const auto press = [&](const char* name) {
    page.findChild<QAbstractButton*>(name)->click();
    processEventsBriefly(viewer);
  };
  press("Choice 1");
  QElapsedTimer running;
  running.start();
  press("Run it");
  viewer.waitUntil([&] { return page.finding() || !page.problem().isEmpty(); });
  const double seconds = running.elapsed() / 1e3;
  if (!page.finding()) fail("lesson {} failed: {}", number, page.problem().toStdString());

  const ui::LessonResult& finding = *page.finding();
  if (const ui::ExperimentPtr& quicker = finding.figures.rounds[1]) {
    auto* round = page.findChild<QSlider*>("Round");
    while (round->value() < round->maximum()) press("Next");
    round->setValue(std::max<int>(quicker->rounds - 1, 1));  // where a picture shows both at work
  }
  return fmt::format("{}. {} (ran in {:.1f} s)\n   {}\n   {}. {}\n", number, ui::kLessonTitles[number - 1],
                     seconds, page.lesson().question.toStdString(),
                     page.lesson().choices.value(finding.answer).toStdString(),
                     finding.evidence.toStdString());
}

}  // namespace

// Small and slow, which leaves the cores to the window and the experiments.
std::vector<std::string> lessonEngineCommand(int ranks) {
  return {sibling_program("spikehelm"),
          "run",
          "cortex",
          "--scale",
          "0.25",
          "--ranks",
          std::to_string(ranks),
          "--threads",
          "1",
          "--backend",
          "cpu",
          "--placement",
          "area",
          "--listen",
          "--record",
          "none",
          "--at",
          "0:speed 0.02"};
}

std::string rehearse(Viewer& viewer, std::optional<int> lesson) {
  viewer.waitUntil([&] { return viewer.session().canSteer(); });
  viewer.session().publish();
  processEventsBriefly(viewer);
  const double start_s = processAgeSeconds();
  const StallWatch watch;
  std::string report;
  for (int number = lesson.value_or(1); number <= lesson.value_or(ui::kLessonCount); ++number)
    report += takeLesson(viewer, number);
  return report +
         fmt::format(
             "\nOn {} ranks, the lesson was on show after {:.1f} s. From then on, the window took at "
             "most {} ms to respond.\n",
             viewer.session().history()->run().ranks, start_s, watch.longestMs());
}

}  // namespace spikehelm::view

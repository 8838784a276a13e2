// spikehelm-window-bench: times each workspace on a live engine, on an X server of its own. Prints JSON
// lines.
#include <QtTest/qtestmouse.h>
#include <QAbstractButton>
#include <QApplication>
#include <QElapsedTimer>
#include <QEventLoop>
#include <ctime>

#include "app/view/display.h"
#include "app/view/viewer.h"
#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "ui/plot/theme.h"
#include "ui/widgets/figure.h"

namespace spikehelm {
namespace {

constexpr int kFillMs = 9000, kSettleMs = 500, kWatchMs = 3000, kBeatMs = 5;
constexpr int kClicks = 8;

double millisecondsOf(const QElapsedTimer& timer) { return static_cast<double>(timer.nsecsElapsed()) / 1e6; }

void runEventsFor(int ms) {
  QEventLoop loop;
  QTimer::singleShot(ms, Qt::PreciseTimer, &loop, &QEventLoop::quit);
  loop.exec();
}

// A frame is a painting of the window that follows a refresh of its views with new data.
class Watch : public QObject {
 public:
  explicit Watch(view::Viewer& viewer) {
    viewer.window().installEventFilter(this);
    connect(&viewer.session(), &ui::Session::viewsChanged, this, [this] { refreshed_ = true; });
    connect(&beat_, &QTimer::timeout, this, [this] {
      longest_block_ms = std::max(longest_block_ms, millisecondsOf(since_beat_));
      since_beat_.start();
    });
    beat_.setTimerType(Qt::PreciseTimer);
    beat_.start(kBeatMs);
    since_beat_.start();
  }

  int frames = 0;
  double longest_block_ms = 0;

 protected:
  bool eventFilter(QObject* /*window*/, QEvent* event) override {
    if (event->type() == QEvent::UpdateRequest && std::exchange(refreshed_, false)) ++frames;
    return false;
  }

 private:
  QTimer beat_;
  QElapsedTimer since_beat_;
  bool refreshed_ = false;
};

// From a click on Pause or Resume until the engine's answer is painted.
double medianClickMs(view::Viewer& viewer) {
  std::vector<double> times;
  auto* button = viewer.window().findChild<QAbstractButton*>("Pause");
  for (int click = 0; click < kClicks; ++click) {
    const QString before = button->text();
    QElapsedTimer timer;
    timer.start();
    QTest::mouseClick(button, Qt::LeftButton);
    viewer.waitUntil([&] { return button->text() != before; });
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    times.push_back(millisecondsOf(timer));
    runEventsFor(60 + 7 * click);  // so that the clicks fall anywhere between the engine's frames
  }
  std::ranges::sort(times);
  return (times[kClicks / 2 - 1] + times[kClicks / 2]) / 2;
}

void measure(view::Viewer& viewer, const std::string& name, const std::function<void()>& open) {
  double opening_ms = 0;
  {
    const Watch opening(viewer);
    open();
    runEventsFor(kSettleMs);
    opening_ms = opening.longest_block_ms;
  }
  Watch watch(viewer);
  QElapsedTimer watched;
  watched.start();
  const std::clock_t cpu_before = std::clock();
  const uint64_t sent_before = viewer.session().latest()->sequence;
  runEventsFor(kWatchMs);
  const double cpu_ms = 1000.0 * (std::clock() - cpu_before) / CLOCKS_PER_SEC / std::max(watch.frames, 1);
  const double sent_per_s =
      1000.0 * (viewer.session().latest()->sequence - sent_before) / millisecondsOf(watched);
  const double frames_per_s = 1000 * watch.frames / millisecondsOf(watched);
  const double click_ms = medianClickMs(viewer);
  fmt::print(R"({{"workspace": "{}", "frames_per_s": {}, "block_ms": {}, "click_ms": {}, "opening_ms": {}, )"
             R"("cpu_ms": {}, "sent_per_s": {}}})"
             "\n",
             name, frames_per_s, watch.longest_block_ms, click_ms, opening_ms, cpu_ms, sent_per_s);
}

void measurePages(view::Viewer& viewer, const std::string& workspace) {
  std::vector<QWidget*> pages;
  for (QWidget* part : viewer.window().findChildren<QWidget*>()) {
    if (part->property("page").isValid() && ui::figureGroup(*part).toStdString() == workspace)
      pages.push_back(part);
  }
  if (pages.empty()) measure(viewer, workspace, [&] { viewer.window().selectWorkspace(workspace); });
  for (QWidget* page : pages) {
    measure(viewer, workspace + ": " + page->property("page").toString().toStdString(), [&] {
      ui::reveal(*page);
      viewer.window().selectWorkspace(workspace);
    });
  }
}

// From a request until the window has painted its answer, and model time after it.
void measureEdit(view::Viewer& viewer, const std::string& command, const std::string& opposite) {
  std::vector<std::string> times;
  const ui::Session& session = viewer.session();
  for (int turn = 0; turn < 2 * kClicks; ++turn) {
    const std::string text = turn % 2 == 0 ? command : opposite;
    QElapsedTimer timer;
    timer.start();
    viewer.session().request(text);
    bool shown = false;
    const QMetaObject::Connection watching = QObject::connect(&session, &ui::Session::viewsChanged, [&] {
      const auto& outcomes = session.history()->outcomes();
      shown = !outcomes.empty() && outcomes.back().command == text &&
              session.latestMs() > outcomes.back().time_ms;
    });
    viewer.waitUntil([&] { return shown; });
    QObject::disconnect(watching);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    times.push_back(fmt::format("{}", millisecondsOf(timer)));
    runEventsFor(200 + 7 * turn);
  }
  fmt::print("{{\"command\": \"{}\", \"shown_ms\": [{}]}}\n", command, join(times));
}

// These name populations of the microcircuit.
void measureEdits(view::Viewer& viewer) {
  viewer.window().selectWorkspace("experiment");
  runEventsFor(kSettleMs);
  measureEdit(viewer, "scale *I all 1.2", "scale *I all 1");
  measureEdit(viewer, "set all I_e=-5", "set all I_e=model");
  measureEdit(viewer, "drive all 0.98", "drive all 1");
  measureEdit(viewer, "silence L5E", "silence L5E off");
}

// Until the run ends, prints the clock after each painting of new data, and the run's time that it shows.
void listPaintings(view::Viewer& viewer, const std::string& folder) {
  viewer.open(folder);
  viewer.window().selectWorkspace("load");
  const ui::Session& session = viewer.session();
  viewer.waitUntil([&] { return session.isLive(); });
  runEventsFor(kSettleMs);
  QObject listener;
  const auto list = [&](double shown_ms) {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    fmt::print("{{\"clock_s\": {}, \"shown_ms\": {}}}\n", wall_seconds(), shown_ms);
  };
  QObject::connect(&session, &ui::Session::viewsChanged, &listener, [&] {
    if (session.latest()->finished) return;
    QTimer::singleShot(0, &listener, [&, shown_ms = session.latestMs()] { list(shown_ms); });
  });
  viewer.waitUntil([&] { return session.latest()->finished; });
}

void measureEngine(view::Viewer& viewer, std::vector<std::string> command, bool edits) {
  command.insert(command.begin(), {sibling_program("spikehelm"), "run"});
  command.emplace_back("--listen");
  viewer.start(command);
  viewer.waitUntil([&] { return viewer.session().canSteer(); });
  if (!edits) viewer.session().setFocus({.area = 0});
  runEventsFor(kFillMs);  // until the time axes are full
  if (edits) {
    measureEdits(viewer);
  } else {
    for (const std::string& workspace : ui::MainWindow::workspaceNames()) measurePages(viewer, workspace);
  }
}

}  // namespace
}  // namespace spikehelm

// The arguments are those of `spikehelm run`. With --edits before them, it times edits in place of
// workspaces. With --paintings and a live run's folder, it lists the paintings of that run.
int main(int argc, char** argv) try {
  using namespace spikehelm;
  const std::string mode = argc > 1 && std::string_view(argv[1]).starts_with("--") ? argv[1] : "";
  const std::vector<std::string> words(argv + (mode.empty() ? 1 : 2), argv + argc);
  qputenv("LIBGL_ALWAYS_SOFTWARE", "1");
  const view::PrivateDisplay display;
  if (qgetenv("QT_QPA_PLATFORM") != "xcb")
    fail("the benchmark needs Xvfb, or it would leave out the 3D views");
  int argument_count = 1;
  const QApplication application(argument_count, argv);
  ui::applyTheme();

  view::Viewer viewer;
  viewer.window().resize(1920, 1080);
  viewer.window().show();
  if (mode == "--paintings") {
    listPaintings(viewer, words.at(0));
  } else {
    measureEngine(viewer, words, mode == "--edits");
  }
  viewer.throwIfFailed();
  return kExitDone;
} catch (const std::exception& error) {
  return spikehelm::report_error(error);
}

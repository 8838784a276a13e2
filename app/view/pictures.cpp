#include <QApplication>
#include <QDeadlineTimer>

#include "app/view/unattended.h"
#include "app/view/viewer.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "ui/store/lines.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/saving.h"
#include "ui/widgets/workspace.h"

namespace spikehelm::view {
namespace {

constexpr int kWatchMs = 1500;  // so that an engine that has just begun has something to show

QWidget& findFigure(const QWidget& window, const std::string& name) {
  std::vector<std::string> names;
  for (QWidget* figure : ui::figuresIn(window)) {
    if (names.emplace_back(ui::figureId(*figure).toStdString()) == to_lower(name)) return *figure;
  }
  refuse("unknown figure {} for this run (--list-figures names those of all runs); {}", in_quotes(name),
         suggest(name, names));
}

void focusAsAsked(ui::Session& session, const Options& options) {
  ui::Focus focus = session.focus();
  if (options.time_ms) {
    const ui::TimeRange kept = session.history()->kept();
    if (*options.time_ms <= kept.from_ms || *options.time_ms > kept.to_ms + 1e-6) {
      refuse("--time must be above {:g} and at most {:g} ms in this run, not {:g}", kept.from_ms, kept.to_ms,
             *options.time_ms);
    }
    focus.cursor_ms = std::min(*options.time_ms, kept.to_ms);
  }
  if (options.span_ms) {
    const double to_ms = focus.cursor_ms.value_or(session.latestMs());
    focus.zoom = {std::max(session.history()->kept().from_ms, to_ms - *options.span_ms), to_ms};
  }
  if (options.area) {
    std::vector<std::string> names;
    for (const auto& area : session.history()->run().areas) names.push_back(area.name);
    const auto found = std::ranges::find(names, *options.area);
    if (found == names.end())
      refuse("unknown area {}; {}", in_quotes(*options.area), suggest(*options.area, names));
    focus.area = static_cast<uint32_t>(found - names.begin());
  }
  session.setFocus(focus);
}

// Some plots suit themselves to their size, which the first refresh may change.
void settle(Viewer& viewer) {
  for (int pass = 0; pass < 2; ++pass) {
    viewer.session().refreshViews();
    viewer.session().publish();
    QCoreApplication::processEvents();
    viewer.waitUntil([&] {
      return !viewer.isLoading() && !viewer.session().lines().isReading() &&
             !viewer.window().workspace().isWorking();
    });
  }
}

}  // namespace

std::string listFigures(char* program) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
  int argument_count = 1;
  const QApplication application(argument_count, &program);
  ui::Session session;
  const ui::MainWindow window(session);
  std::string lines;
  for (const QWidget* figure : ui::figuresIn(window)) lines += ui::figureId(*figure).toStdString() + '\n';
  return lines;
}

void openComparison(Viewer& viewer, const Options& options) {
  viewer.waitUntil([&] { return viewer.session().history() != nullptr; });
  viewer.session().lines().openOtherRun(*options.compare);
  if (options.workspace.empty()) viewer.window().selectWorkspace("experiment");
  ui::reveal(findFigure(viewer.window(), "experiment/branches"));
}

void savePictures(Viewer& viewer, const Options& options) {
  if (options.figure)
    viewer.waitUntil([&] { return viewer.session().history() != nullptr; });  // it decides the panels
  QWidget* figure = options.figure ? &findFigure(viewer.window(), *options.figure) : nullptr;
  if (figure != nullptr) {
    ui::checkFormat(*figure, ui::figureFormatOf(*options.out));
    viewer.window().selectWorkspace(ui::figureGroup(*figure).toStdString());
    ui::reveal(*figure);
  }
  viewer.waitUntil([&] { return viewer.session().latest() != nullptr && !viewer.isLoading(); });
  const QDeadlineTimer watched(kWatchMs);
  viewer.waitUntil(
      [&] { return !viewer.session().isLive() || (watched.hasExpired() && !viewer.isCatchingUp()); });
  viewer.throwIfFailed();
  focusAsAsked(viewer.session(), options);
  settle(viewer);
  if (const ui::Lines& lines = viewer.session().lines();
      options.compare && lines.history(ui::kOtherRun) == nullptr)
    refuse("{}", lines.whyAbsent(ui::kOtherRun).toStdString());
  if (figure != nullptr) {
    if (!figure->isVisible()) fail("this run does not show the figure {}", *options.figure);
    ui::saveFigure(*figure, *options.out);
  }
  if (options.screenshot) viewer.saveScreenshot(*options.screenshot);
}

}  // namespace spikehelm::view

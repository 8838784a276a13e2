// A whole piece of work, through the menus and dialogs alone, against real ranks.
#include <QContextMenuEvent>
#include <QTabBar>

#include "engine/base/files.h"
#include "tests/ui/desktop_driving.h"
#include "ui/plot/activity/latency.h"
#include "ui/widgets/plot_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

constexpr double kRoundMs = 2000;

void turnTo(QWidget& window, const QString& bar, const QString& title) {
  auto& tabs = part<QTabBar>(window, bar);
  for (int i = 0; i < tabs.count(); ++i) {
    if (tabs.tabText(i) == title) QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(i).center());
  }
  require(tabs.tabText(tabs.currentIndex()) == title, "the tab " + title + " opens");
}

QPoint middleOfRow(const PlotView& view, const QString& name) {
  const QStringList& rows = view.plot().y.categories;
  await("a row " + name + " appears", [&] { return rows.contains(name); });
  const QRectF area = dataArea(view.plot(), view.rect());
  return QPointF(area.center().x(), area.top() + (rows.indexOf(name) + 0.5) * area.height() / rows.size())
      .toPoint();
}

QByteArray saveFigure(MainWindow& window, const QString& figure, const QString& file) {
  pickFromFileMenu(window, {"Save figure", figure});
  await("the dialog for saving opens", [] { return QApplication::activeModalWidget() != nullptr; });
  answerFileDialog(*QApplication::activeModalWidget(), file);
  await(file + " is saved",
        [&] { return QFile::exists(file) && QApplication::activeModalWidget() == nullptr; });
  return QByteArray::fromStdString(read_file(file.toStdString(), 1 << 24));
}

void scrub(QWidget& window, double from, double to) {
  QWidget& slider = part(window, "Time cursor");
  const auto at = [&](double share) {
    return QPoint(qRound(share * (slider.width() - 1)), slider.height() / 2);
  };
  QTest::mousePress(&slider, Qt::LeftButton, {}, at(from));
  for (int step = 1; step <= 5; ++step) {
    QTest::mouseMove(&slider, at(from + (to - from) * step / 5));
    QTest::qWait(20);
  }
  QTest::mouseRelease(&slider, Qt::LeftButton, {}, at(to));
}

}  // namespace

class WorkflowTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void aResponseIsMeasuredSavedAndFoundAgainInTheRecording() {
    OwnDesktop own;
    const QString folder = own.path("experiment");

    // Start.
    pickFromFileMenu(own.window(), {"New run"});
    QWidget& form = part(own.window(), "New run");
    type(form, "Scale", "0.5");
    type(form, "Run folder", folder);
    choose(form, "Back end", "cpu");
    press(form, "Start");
    own.awaitFrames();
    MainWindow& live = own.window();
    const Session& session = own.session();

    // The response depends on the moment of the stimulus, so that is a round one, not the wall clock's
    // choice.
    own.session().request("pause");
    QTRY_VERIFY_WITH_TIMEOUT(session.latest()->paused, kPatienceMs);
    const double onset_ms = kRoundMs * (1 + std::floor(session.latestMs() / kRoundMs));
    own.session().request(fmt::format("step {}", onset_ms - session.latestMs()));
    QTRY_VERIFY_WITH_TIMEOUT(session.latestMs() == onset_ms && session.latest()->paused, kPatienceMs);

    // Select V1, and stimulate it from its context menu.
    turnTo(live, "Workspaces", "Activity");
    auto& map = part<PlotView>(live, "Rate map");
    const QPoint v1 = middleOfRow(map, "V1");
    QTest::mouseClick(&map, Qt::LeftButton, {}, v1);
    QTRY_VERIFY_WITH_TIMEOUT(line(live, "Selection").contains("V1"), kPatienceMs);
    QContextMenuEvent right_click(QContextMenuEvent::Mouse, v1, map.mapToGlobal(v1));
    QApplication::sendEvent(&map, &right_click);
    pick(qobject_cast<QMenu*>(QApplication::activePopupWidget()), {"Stimulate V1\t"});
    QTRY_VERIFY_WITH_TIMEOUT(session.history()->outcomes().back().command.starts_with("stimulate"),
                             kPatienceMs);
    const Outcome stimulus = session.history()->outcomes().back();
    QVERIFY2(stimulus.applied, stimulus.reason.c_str());
    QCOMPARE(stimulus.time_ms, onset_ms);
    own.session().request("resume");

    // Read the response: V1 is the first to rise, and others follow.
    QTRY_VERIFY_WITH_TIMEOUT(session.latestMs() > stimulus.time_ms + 2 * activity::kResponseMs, kPatienceMs);
    own.session().publish();
    const Plot response = part<PlotView>(live, "Response latency").plot();
    const QStringList rows = response.y.categories;
    const auto first =
        std::ranges::find_if(response.bars, [](const Bar& bar) { return bar.detail.startsWith("V1 rises"); });
    QVERIFY2(first != response.bars.end() && first->to < 20, qPrintable(rows.join("; ") + response.note));
    QVERIFY2(response.bars.size() > 1 && response.bars.back().to > first->to, qPrintable(rows.join("; ")));

    // Export the figure and its data.
    const QByteArray drawing = saveFigure(live, "Response latency", own.path("latency.svg"));
    QVERIFY(drawing.contains("<svg") && drawing.contains(rows[0].toUtf8()));
    const QByteArray data = saveFigure(live, "Response latency", own.path("live.csv"));
    QCOMPARE(data.count('\n'), response.bars.size() + 1);
    QVERIFY2(data.contains("V1 rises"), data);

    // Close, which ends the engine in order.
    const double seen_ms = session.latestMs();
    pickFromFileMenu(live, {"Close"});
    QTRY_VERIFY_WITH_TIMEOUT(own.desktop.viewers().empty() && !own.hasProcesses(), kPatienceMs);
    QVERIFY(QFile::exists(folder + "/report.json"));

    // Another day, reopen the recording.
    own.desktop.addViewer()->window().show();
    pickFromFileMenu(own.window(), {"Open recent", "experiment"});
    own.awaitFrames();
    QTRY_VERIFY_WITH_TIMEOUT(!own.viewer().isLoading(), kPatienceMs);
    MainWindow& replay = own.window();
    const double end_ms = own.session().latestMs();
    QVERIFY(own.session().link() == LinkState::recording && own.session().latest()->finished &&
            end_ms >= seen_ms);
    turnTo(replay, "Workspaces", "Activity");
    turnTo(replay, "Activity pages", "Response");
    const auto& latencies = part<PlotView>(replay, "Response latency");

    // Scrub to before the stimulus, and then to the end, where the figure is the one that was saved.
    scrub(replay, 0.9, 0.5 * stimulus.time_ms / end_ms);
    QVERIFY(own.session().cursorMs() < stimulus.time_ms);
    QTRY_VERIFY_WITH_TIMEOUT(latencies.plot().note.startsWith("Nothing was stimulated"), kPatienceMs);
    scrub(replay, 0.1, 1);
    QTRY_COMPARE_WITH_TIMEOUT(latencies.plot().y.categories, rows, 30'000);
    QCOMPARE(saveFigure(replay, "Response latency", own.path("replayed.csv")), data);
  }
};

QTEST_MAIN(WorkflowTest)
#include "workflow_test.moc"

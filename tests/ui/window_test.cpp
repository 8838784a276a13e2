// The real window: first on made frames, then against real ranks through the real relay.
#include <QtTest/qtest.h>
#include <QApplication>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QMenu>
#include <QTemporaryDir>
#include <QToolButton>
#include <QWheelEvent>

#include <csignal>

#include "app/view/local_engine.h"
#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/scene/cortex_view.h"
#include "ui/widgets/plot_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;
using namespace std::chrono_literals;
using view::Viewer;

namespace {

std::vector<uint32_t> owners(const Session& session) {
  std::vector<uint32_t> result;
  for (const TileSample& tile : session.latest()->tiles) result.push_back(tile.owner);
  return result;
}

uint64_t synapseBytes(const Session& session) {
  uint64_t bytes = 0;
  for (const RankSample& rank : session.latest()->ranks) bytes += rank.synapse_bytes;
  return bytes;
}

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void controlsShowTheEngineAndNotTheRequest() {
    MadeWindow made;
    choose(made.window, "Memory level", "procedural");
    click(made.window, "Pause");
    QCOMPARE(made.sent, QStringList({"memory-level procedural", "pause"}));
    QCOMPARE(chosen(made.window, "Memory level"), "2");
    QCOMPARE(made.window.findChild<QToolButton*>("Pause")->text(), "Pause");

    const auto frame = test::madeFrame(made.run, 1000, 1000);
    frame->exchange = "allgather";
    frame->speed_limit = 0.37;
    frame->outcomes.push_back(
        {.command = "memory-level procedural", .time_ms = 100, .reason = "no <b>room</b>"});
    made.show(frame);
    QCOMPARE(chosen(made.window, "Memory level"), "2");
    QCOMPARE(chosen(made.window, "Exchange"), "allgather");
    QCOMPARE(made.window.findChild<QComboBox*>("Speed limit")->placeholderText(), "0.37×");
    QVERIFY(line(made.window, "Notice").contains("no <b>room</b>"));
    click(made.window, "Pause");
    QCOMPARE(made.sent.last(), "resume");
  }

  void theStimulusFollowsItsForm() {
    MadeWindow made;
    click(made.window, "Stimulate");
    choose(made.window, "Stimulus duration", "10000");
    made.window.findChild<QComboBox*>("Target")->setCurrentText("A2/I");
    made.window.findChild<QComboBox*>("Input")->setCurrentIndex(1);
    made.window.findChild<QDoubleSpinBox*>("Rate")->setValue(500);
    QTest::keyClick(made.window.findChild<QDoubleSpinBox*>("Rate"), Qt::Key_Return);
    auto* target = made.window.findChild<QComboBox*>("Target");
    QVERIFY(target->findText("all") >= 0);
    target->setCurrentIndex(target->findText("*/I"));
    made.window.findChild<QComboBox*>("Input")->setCurrentText("Sine current");
    made.window.findChild<QDoubleSpinBox*>("Duration")->stepBy(-2);
    click(made.window, "Stimulate");
    QCOMPARE(made.window.findChild<QComboBox*>("Stimulus duration")->placeholderText(), "5 s");
    made.window.findChild<QToolButton*>("Stimulus options")->menu()->actions().back()->trigger();
    QCOMPARE(made.sent, QStringList({"stimulate A0 current=200 duration=200",
                                     "stimulate A2/I rate=500 weight=87.8 duration=10000",
                                     "stimulate */I current=200 duration=5000 frequency=10", "cancel"}));
  }

  void aLostLinkSaysWhyAndKeepsTheData() {
    MadeWindow made;
    made.session.setLink(LinkState::lost, "The cable broke.");
    made.session.publish();
    QCOMPARE(line(made.window, "Notice"), "The cable broke.");
    QCOMPARE(line(made.window, "Load balance").left(1), "6");
    click(made.window, "Rebalance");
    QVERIFY(made.sent.isEmpty());
  }

  void workspacesShareOneFocusAndOnlyTheVisibleOneIsRefreshed() {
    MadeWindow made;
    const auto& rates = dynamic_cast<PlotView&>(*made.window.findChild<QWidget*>("Firing rates"));
    made.window.selectWorkspace("memory");
    const auto frame = madeFrame(made.run, 1000, 2000);
    frame->ranks[2].rss_bytes = 2048;
    made.show(frame);
    QCOMPARE(line(made.window, "Resident on host"), "2.0 KiB");

    made.session.setFocus({.cursor_ms = 50, .zoom = TimeRange{20, 60}});
    made.session.publish();
    QCOMPARE(line(made.window, "Resident on host"), "0 B");
    QCOMPARE(rates.plot().x.low, 0);
    made.window.selectWorkspace("overview");
    QCOMPARE(rates.plot().x.low, 20);
    QCOMPARE(rates.plot().x.high, 60);
  }

  void theMouseMovesTheSharedCursorZoomAndSelection() {
    MadeWindow made;
    made.session.setSpan(100);
    made.session.publish();
    QVERIFY(QTest::qWaitForWindowExposed(&made.window));
    const auto view = [&](const char* name) {
      return dynamic_cast<PlotView*>(made.window.findChild<QWidget*>(name));
    };
    PlotView *load = view("Load"), *rates = view("Firing rates");
    const QRectF area = dataArea(load->plot(), load->rect());
    const auto at = [&](double across, double down) {
      return (area.topLeft() + QPointF(across * area.width(), down * area.height())).toPoint();
    };
    QTest::mousePress(load, Qt::LeftButton, {}, at(0.6, 0.5));
    QTest::mouseRelease(load, Qt::LeftButton, {}, at(0.2, 0.5));
    made.session.publish();
    QCOMPARE(qRound(rates->plot().x.low), 20);
    QCOMPARE(qRound(rates->plot().x.high), 60);

    QTest::mouseClick(load, Qt::LeftButton, {}, at(0.5, 0.6));
    made.show(madeFrame(made.run, 1000, 2000));
    QCOMPARE(qRound(rates->plot().cursor.value_or(0)), 40);
    QVERIFY(made.session.focus().rank == 2 && load->plot().selected_row == 2 && !rates->plot().selected_row);

    for (const int turn : {12'000, -12'000}) {
      QWheelEvent wheel(at(0.5, 0.5), {}, {}, {0, turn}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
      QApplication::sendEvent(load, &wheel);
      QCOMPARE(qRound(made.session.visible().length()), turn > 0 ? 5 : 200);
    }

    click(made.window, "Back to now");
    made.session.publish();
    QCOMPARE(rates->plot().x.low, 100);
    QVERIFY(!rates->plot().cursor && made.session.focus().rank == 2);
    QTest::mouseClick(load, Qt::LeftButton, {}, at(-0.02, 0.6));
    QVERIFY(!made.session.focus().rank && !made.session.focus().cursor_ms);
  }

  // This fails if a shader does not compile, or if VTK and the labels disagree about where things are.
  void theShadersColourEachBallWhereItsLabelExpectsIt() {
    const CortexLayout layout = layOut(test::madeRun(4, 1));
    CortexView cortex([](uint32_t) {});
    cortex.resize(600, 400);
    cortex.setModel(layout);
    cortex.setValues({10, 0, 0, 0}, {ColorMap::inferno, 10}, {"Rate", "spikes/s"});
    cortex.show();
    const auto brightness = [&](size_t node) {
      return qGray(cortex.grab().toImage().pixel(cortex.discs()[node].centre.toPoint()));
    };
    QVERIFY(brightness(0) > 200 && brightness(1) < 40);
    QVERIFY(!cortex.isFlat());

    const QPointF before = cortex.discs()[0].centre;
    QTest::mousePress(&cortex, Qt::LeftButton, {}, {200, 200});
    QTest::mouseMove(&cortex, {310, 260});
    QTest::mouseRelease(&cortex, Qt::LeftButton, {}, {310, 260});
    QEvent leave(QEvent::Leave);
    QApplication::sendEvent(&cortex, &leave);
    QVERIFY(QLineF(before, cortex.discs()[0].centre).length() > 30);
    QVERIFY(brightness(0) > 200);
  }

  void clicksChangeARealEngineAndClosingEndsIt() {
    Viewer viewer;
    const Session& session = viewer.session();
    MainWindow& window = viewer.window();
    viewer.start(engineCommand("4"));
    window.show();
    viewer.waitUntil([&] { return window.findChild<QToolButton*>("Stimulate")->isEnabled(); });

    choose(window, "Stimulus duration", "10000");
    click(window, "Stimulate");
    QTRY_VERIFY_WITH_TIMEOUT(line(window, "Notice").contains("Stimulating V1"), kPatienceMs);
    const double stimulated_ms = session.cursorMs();
    viewer.waitUntil([&] { return session.cursorMs() > stimulated_ms + 500; });
    const std::vector<uint32_t> first_owners = owners(session);
    click(window, "Rebalance");
    QTRY_VERIFY_WITH_TIMEOUT(line(window, "Notice").contains("Rebalance moved"), kPatienceMs);
    QVERIFY2(owners(session) != first_owners, qPrintable(line(window, "Notice")));
    const auto& rates = dynamic_cast<PlotView&>(*window.findChild<QWidget*>("Firing rates"));
    QCOMPARE(rates.plot().marks.back().label, "Rebalance");

    const uint64_t stored = synapseBytes(session);
    choose(window, "Memory level", "procedural");
    QTRY_COMPARE_WITH_TIMEOUT(chosen(window, "Memory level"), "procedural", kPatienceMs);
    QVERIFY(synapseBytes(session) < stored / 4);
    choose(window, "Exchange", "allgather");
    QTRY_COMPARE_WITH_TIMEOUT(session.latest()->exchange, "allgather", kPatienceMs);

    click(window, "Pause");
    QTRY_VERIFY_WITH_TIMEOUT(line(window, "Link").contains("paused"), kPatienceMs);
    const double paused_ms = session.cursorMs();
    click(window, "Step");
    QTRY_VERIFY_WITH_TIMEOUT(line(window, "Notice").contains("Stepped"), kPatienceMs);
    QCOMPARE(session.cursorMs(), paused_ms + 10);

    const pid_t engine = viewer.engine()->process().id();
    const std::filesystem::path folder = viewer.engine()->runFolder().parent_path();
    window.close();
    QTRY_VERIFY(viewer.engine() == nullptr);
    QCOMPARE(kill(engine, 0), -1);
    QVERIFY(!exists(folder));
  }

  void aJoinedEngineOutlivesTheWindowAndLeavesARecording() {
    view::LocalEngine engine(engineCommand("2"));
    QTRY_VERIFY_WITH_TIMEOUT(engine.isListening(), kPatienceMs);
    double left_ms = 0;
    {
      Viewer first;
      first.open(engine.runFolder());
      first.window().show();
      first.waitUntil([&] { return first.session().cursorMs() > 0; });
      first.window().close();
      QTest::qWait(100);
      left_ms = first.session().cursorMs();
    }
    Viewer second;
    second.open(engine.runFolder() / "connection.json");
    second.window().show();
    second.waitUntil([&] { return second.session().cursorMs() > left_ms + 300; });
    second.session().publish();
    click(second.window(), "Stop");
    QTRY_COMPARE_WITH_TIMEOUT(second.session().link(), LinkState::finished, kPatienceMs);
    QVERIFY(engine.process().wait_for(60s));
    QCOMPARE(engine.failure(), "");

    Viewer replay;
    replay.open(engine.runFolder());
    QTRY_VERIFY_WITH_TIMEOUT(!replay.isLoading(), kPatienceMs);
    replay.session().publish();
    QCOMPARE(replay.session().latest()->spike_digest, second.session().latest()->spike_digest);
    QVERIFY(!replay.window().findChild<QToolButton*>("Rebalance")->isEnabled());
  }

  void anEngineThatFailsIsReportedInItsOwnWords() {
    Viewer viewer;
    viewer.start({test::program("spikehelm"), "run", "no-such-model", "--listen"});
    QTRY_VERIFY_WITH_TIMEOUT(viewer.window().findChild<QLabel*>("Progress")->text().contains("no-such-model"),
                             kPatienceMs);
    QVERIFY_THROWS_EXCEPTION(std::runtime_error, viewer.throwIfFailed());
  }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"

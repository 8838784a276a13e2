// The Sheet workspace: first on made frames, then against real ranks.
#include <QTabBar>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/protocol/message.h"
#include "tests/ui/desktop_driving.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/plot_view.h"
#include "ui/widgets/workspace.h"
#include "ui/workspaces/sheet/figures.h"
#include "ui/workspaces/sheet/sheet_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;
using sheet::SheetView;

namespace {

constexpr uint32_t kColumns = 10, kRows = 4, kCells = kColumns * kRows;

// Both populations lie on a sheet from (-5, 0) to (5, 4), with two neurons in each cell but the last. Only
// that of A0/E wraps.
RunInfo spatialRun() {
  RunInfo run = madeRun(1, 2);
  for (const uint32_t population : {0, 1}) {
    run.sheets.push_back({population, -5, 0, 10, 4, population == 0, kColumns, kRows});
    run.sheet_neurons.insert(run.sheet_neurons.end(), kCells - 1, 2);
    run.sheet_neurons.push_back(0);
  }
  return run;
}

// A wave runs along the lowest row of A0/E, by one cell in each span of 5 ms.
std::shared_ptr<Frame> waveFrame(const RunInfo& run, uint64_t begin, uint64_t end, uint32_t spikes = 1) {
  const auto frame = madeFrame(run, begin, end);
  for (uint64_t step = begin; step < end; step += 50) {
    frame->sheet_span_ends.push_back(step + 50 - begin);
    for (uint32_t cell = 0; cell < 2 * kCells; ++cell)
      frame->sheet_counts.push_back(cell == step / 50 % kColumns ? spikes : 0);
  }
  return frame;
}

QPoint pointAt(const SheetView& view, double x, double y) {
  return QPointF(view.mapping().x(x), view.mapping().y(y)).toPoint();
}

// As the saved figure has it; NaN if there is no number.
double rateAt(const SheetView& view, double x, double y) {
  for (const QVariantList& row : tableOf(view.plot()).rows) {
    if (row[0].toDouble() <= y && y < row[1].toDouble() && row[2].toDouble() <= x && x < row[3].toDouble())
      return row[4].toDouble();
  }
  return NAN;
}

struct SheetWindow : MadeWindow {
  explicit SheetWindow(RunInfo made = spatialRun()) : MadeWindow(std::move(made)) {
    window.resize(MainWindow::kLeastSize);
    window.selectWorkspace("sheet");
    QTest::keyClick(window.findChild<QWidget*>("Sheets shown"), Qt::Key_End);  // side by side
    show(waveFrame(run, 1000, 1500));
    QCoreApplication::processEvents();
  }

  SheetView& view(const QString& name = "A0/E") const { return part<SheetView>(window, "Sheet of " + name); }
};

}  // namespace

class SheetPanelTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void allTabsFitAndCanBeReached() {
    RunInfo run = spatialRun();
    run.model = std::string(60, 'W');
    run.areas[0].name = run.model;
    run.projections = {{0, 1, 10, 1}};
    run.weights = {{0, 0, 1, 0.5, 0, 2}};
    run.weight_counts.assign(kWeightBins, 1);
    SheetWindow made(run);
    const auto& tabs = part<QTabBar>(made.window, "Workspaces");
    for (int tab = 0; tab < tabs.count(); ++tab)
      QCOMPARE(tabs.isTabVisible(tab), tabs.tabText(tab) != "Calls");
    QCOMPARE(made.window.size(), MainWindow::kLeastSize);
    QVERIFY(tabs.width() >= tabs.sizeHint().width() && tabs.visibleRegion() == tabs.rect());
    QVERIFY(made.window.findChild<QWidget*>("Stop")->isVisible());
    made.window.activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&made.window));
    QTest::keyClick(&made.window, Qt::Key_PageDown, Qt::ControlModifier);
    QCOMPARE(tabs.currentIndex(), 0);
    QTest::keyClick(&made.window, Qt::Key_PageUp, Qt::ControlModifier);
    QCOMPARE(tabs.tabText(tabs.currentIndex()), "Sheet");
  }

  void aWaveMovesWithTheCursor() {
    SheetWindow made;
    SheetView& view = made.view();
    QCOMPARE(view.mapping().area.width() / view.mapping().area.height(), 2.5);
    for (int column = 0; column < 10; ++column) {
      made.session.seek(105 + 5 * column);
      made.session.publish();
      for (int other = 0; other < 10; ++other)
        QCOMPARE(rateAt(view, other - 4.5, 0.5), other == column ? 100 : 0);
      QCOMPARE(rateAt(made.view("A0/I"), column - 4.5, 0.5), 0);
    }
    const QImage picture = view.grab().toImage();
    QVERIFY(qGray(picture.pixel(pointAt(view, 4.5, 0.5))) > 180);
    QVERIFY(qGray(picture.pixel(pointAt(view, 3.5, 3.5))) < 10);
    QVERIFY(std::isnan(rateAt(view, 4.5, 3.5)) &&
            picture.pixel(pointAt(view, 4.5, 3.5)) != picture.pixel(pointAt(view, 3.5, 3.5)));
    made.session.seek(50);
    made.session.publish();
    QVERIFY(view.plot().note.contains("not kept"));

    const History& history = *made.session.history();
    const Plot by_x = sheet::profileOverTime(history, 0, sheet::Profile::x, {}, {90, 150}, 0).plot;
    const QByteArray csv = toCsv(tableOf(by_x));
    QVERIFY(csv.contains("\n-3,-2,112,113,25\n") && csv.contains("\n-3,-2,116,117,0\n"));
    QVERIFY(by_x.bars.size() == 1 && by_x.bars[0].to == 100);
    // Across the edge, the first cell is next to the last.
    const Plot rings =
        sheet::profileOverTime(history, 0, sheet::Profile::distance, {4.5, 0.5}, {100, 105}, 0).plot;
    for (const QVariantList& row : tableOf(rings).rows)
      QCOMPARE(row[4].toDouble() > 0, row[0].toDouble() == 1);
  }

  void theHistoryIsBoundedAndRewinds() {
    const RunInfo run = spatialRun();
    History history(run, {.sheet_bytes = 10'000});
    for (uint64_t begin = 0; begin < 50'000; begin += 500) history.add(waveFrame(run, begin, begin + 500));
    QVERIFY(history.sheetSpans({}).size() * sizeof(SheetSpan) <= 10'000);
    QCOMPARE(sheet::ratesOn(history, 0, {0, 100}).time.length(), 0);
    const auto again = waveFrame(run, 49'000, 49'500, 3);
    again->branches = {{4900, 5000, 4900}};
    history.add(again);
    const sheet::SheetRates rates = sheet::ratesOn(history, 0, {4850, 5000});
    QCOMPARE(rates.time.to_ms, 4950.0);
    QCOMPARE(rates.hz.at(0), (1 + 3) / 2.0 / 0.1);
  }

  void damagedSheetsAreRefusedOrLeftOut() {
    check_consistent(spatialRun());
    for (const SheetInfo& damaged : {SheetInfo{2, 0, 0, 1, 1, false, kColumns, kRows},
                                     {0, 0, 0, 0, 1, false, kColumns, kRows},
                                     {0, NAN, 0, 1, 1, false, kColumns, kRows},
                                     {0, 0, 0, 1, 1, false, kColumns, kRows + 1}}) {
      RunInfo run = spatialRun();
      run.sheets[1] = damaged;
      QVERIFY_THROWS_EXCEPTION(InputError, check_consistent(run));
    }
    History history(spatialRun());
    const auto frame = waveFrame(history.run(), 0, 500);
    frame->sheet_counts.pop_back();
    history.add(frame);
    QVERIFY(history.sheetSpans({0, 50}).empty());
  }

  void theMouseAndTheKeysStimulateASpot() {
    SheetWindow made;
    SheetView& view = made.view("A0/I");
    type(made.window, "Spot current", "-300");
    type(made.window, "Spot radius", "1.5\r");
    QTest::mouseClick(&view, Qt::LeftButton, {}, pointAt(view, -2, 3));
    const command::Stimulate sent = stimulus_of(parse_command(made.sent.value(0).toStdString()));
    QVERIFY(sent.target == "A0/I" && sent.current_pa == -300 && sent.radius == 1.5);
    QVERIFY(std::abs(sent.x + 2) < 0.05 && std::abs(sent.y - 3) < 0.05);

    type(made.window, "Spot x", "4.5\r");
    type(made.window, "Spot y", "1\r");
    made.session.publish();
    for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Up, Qt::Key_Return}) QTest::keyClick(&view, key);
    QVERIFY2(made.sent.value(1).endsWith("x=5 y=2 radius=1.5"), qPrintable(made.sent.value(1)));
    QTest::mouseClick(&view, Qt::LeftButton, Qt::ShiftModifier, pointAt(view, 0, 1));
    made.session.setLink(LinkState::recording);
    made.session.publish();
    QTest::mouseClick(&view, Qt::LeftButton, {}, pointAt(view, 0, 1));
    QCOMPARE(made.sent.size(), 2);
    QVERIFY(!part(made.window, "Stimulate the spot").isEnabled() && view.overlay().radius == 0);
  }

  void aRunningStimulusIsMarkedAcrossAWrappedEdge() {
    SheetWindow made;
    const auto frame = waveFrame(made.run, 1500, 2000, 0);
    frame->outcomes = {{.command = "stimulate A0 current=9 duration=100 x=4.5 y=1.5 radius=1",
                        .time_ms = 160,
                        .applied = true}};
    made.show(frame);
    const auto isMarked = [](SheetView& view, double x) {
      return qBlue(view.grab().toImage().pixel(pointAt(view, x, 1.5))) > 100;
    };
    QVERIFY(isMarked(made.view(), 3.5) && isMarked(made.view(), -4.5));
    QVERIFY(isMarked(made.view("A0/I"), 3.5) && !isMarked(made.view("A0/I"), -4.5));
    made.session.seek(155);
    made.session.publish();
    QVERIFY(!isMarked(made.view(), 3.5));
  }

  void aClickMakesThatSpotOfARealSheetFire() {
    const QTemporaryDir folder;
    const std::string model = folder.filePath("sheet.toml").toStdString();
    write_file(model, R"(format = 1
[[population]]
name = "E"
positions = { grid = { shape = [32, 32], extent = [1.0, 1.0], edge_wrap = true } }
neuron = "iaf_psc_exp"
)");
    view::Viewer viewer;
    Session& session = viewer.session();
    viewer.start({program("spikehelm"), "run", model, "--ranks", "2", "--threads", "1", "--backend", "cpu",
                  "--listen", "--record", "none", "--paused"});
    viewer.window().selectWorkspace("sheet");
    viewer.window().show();
    viewer.waitUntil([&] { return session.canSteer(); });
    session.publish();
    auto& view = part<SheetView>(viewer.window(), "Sheet of E");
    choose(viewer.window(), "Sheet averaging", "20");
    type(viewer.window(), "Spot current", "2000");
    type(viewer.window(), "Spot radius", "0.15\r");
    QTest::mouseClick(&view, Qt::LeftButton, {}, pointAt(view, 0.45, -0.2));
    session.request("step 15");
    viewer.waitUntil([&] { return session.latestMs() == 15; });
    session.publish();
    QVERIFY(rateAt(view, 0.45, -0.2) > 100 && rateAt(view, -0.48, -0.2) > 100);
    for (const QVariantList& row : tableOf(view.plot()).rows) {
      const double x = (row[2].toDouble() + row[3].toDouble()) / 2,
                   y = (row[0].toDouble() + row[1].toDouble()) / 2;
      if (std::hypot(std::remainder(x - 0.45, 1), y + 0.2) > 0.22) QCOMPARE(row[4].toDouble(), 0);
    }
    QCOMPARE(view.overlay().stimuli.at(0).label, "2,000 pA");
  }
};

QTEST_MAIN(SheetPanelTest)
#include "sheet_panel_test.moc"

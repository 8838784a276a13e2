// The Memory workspace: first on made frames, then against real ranks.
#include <QApplication>
#include <QTabBar>

#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/workspaces/memory/rank_bars.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

constexpr uint64_t kMiB = 1 << 20;

RunInfo runOn(const std::string& backend, uint32_t ranks) {
  RunInfo run = madeRun(4, ranks);
  run.backend = backend;
  if (backend != "cpu") run.device = "Made GPU";
  return run;
}

// Each rank has 1 MiB of index, twice its synapses resident, and 5 MiB on its device if it has one.
std::shared_ptr<Frame> frameAtLevel(const RunInfo& run, uint64_t begin, uint64_t end,
                                    const std::string& level, uint64_t synapse_mib) {
  auto frame = madeFrame(run, begin, end);
  frame->memory_level = level;
  for (RankSample& rank : frame->ranks) {
    rank.synapse_bytes = synapse_mib * kMiB;
    rank.index_bytes = kMiB;
    rank.rss_bytes = 2 * rank.synapse_bytes;
    rank.device_state_bytes = run.device.empty() ? 0 : 5 * kMiB;
  }
  return frame;
}

QString menuEntry(QWidget& window, const QString& level) {
  const auto* box = window.findChild<QComboBox*>("Memory level");
  return box->itemData(box->findData(level), Qt::AccessibleDescriptionRole).toString();
}

QString allText(QWidget& window) {
  QString words;
  for (QWidget* widget : window.findChildren<QWidget*>()) {
    if (const auto* each = dynamic_cast<TextLine*>(widget)) words += each->text() + '\n';
  }
  return words;
}

double bytesIn(QWidget& window, const char* name) {
  return parse_bytes(line(window, name).toStdString()).value_or(0);
}

}  // namespace

class MemoryPanelTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void predictionsAndRefusalsShowInPanelAndMenu() {
    MadeWindow made(runOn("cpu", 4));
    made.window.selectWorkspace("memory");
    QCOMPARE(line(made.window, "Prediction of level 3"), "no prediction");
    QCOMPARE(menuEntry(made.window, "3"), "");

    const auto frame = frameAtLevel(made.run, 1000, 2000, "2", 9);
    frame->levels = {
        {"3", 50 * kMiB, 0, "no <b>room</b>"}, {"2", 41 * kMiB, 0, "no room for two"}, {"later", 1}};
    made.show(frame);
    QCOMPARE(line(made.window, "Prediction of level 3"), "50.0 MiB");
    QCOMPARE(line(made.window, "Remark of level 3"), "Would not fit: no <b>room</b>");
    QCOMPARE(line(made.window, "Memory of level 3"), "not tried");
    QCOMPARE(menuEntry(made.window, "3"), "50.0 MiB (modelled), would not fit");
    QCOMPARE(menuEntry(made.window, "2"), "41.0 MiB (modelled)");

    click(made.window, "Switch to level 2");
    click(made.window, "Switch to level 3");
    made.session.setLink(LinkState::finished);
    made.session.publish();
    click(made.window, "Switch to level 0");
    QCOMPARE(made.sent, QStringList{"memory-level 3"});
  }

  void aLevelKeepsItsFiguresAndASwitchDoesNotTaintThem() {
    MadeWindow made(runOn("cpu", 4));
    made.window.selectWorkspace("memory");
    made.show(frameAtLevel(made.run, 1000, 2000, "2", 9));
    const auto building = frameAtLevel(made.run, 2000, 2100, "2", 30);
    building->busy_with = "memory-level procedural";
    building->wall_s = 5;
    made.show(building);
    made.show(frameAtLevel(made.run, 2100, 2100, "procedural", 1));
    QCOMPARE(line(made.window, "Memory of level 2"), "40.0 MiB");
    QCOMPARE(line(made.window, "Resident memory of level 2"), "72.0 MiB");
    QCOMPARE(line(made.window, "Speed of level 2"), "0.1× real time");
    QCOMPARE(line(made.window, "Work of level 2"), "100 s of work per model second");
    QCOMPARE(line(made.window, "Memory of level procedural"), "8.0 MiB");
    QCOMPARE(line(made.window, "Speed of level procedural"), "not timed yet");

    const auto held = frameAtLevel(made.run, 2100, 3100, "procedural", 1);
    held->wall_s = 2;
    held->speed_limit = 0.05;
    made.show(held);
    QCOMPARE(line(made.window, "Speed of level procedural"), "0.05× real time (limited)");
  }

  void onlyARealDeviceIsCalledAGpu() {
    for (const std::string backend : {"cpu", "cuda", "cuda-emulated", "mixed"}) {
      MadeWindow made(runOn(backend, 2));
      made.window.selectWorkspace("memory");
      made.show(frameAtLevel(made.run, 1000, 2000, "2", 9));
      QCOMPARE(allText(made.window).contains("GPU"), backend == "cuda");
      QCOMPARE(line(made.window, "Size and back end").contains("Made GPU"), backend == "cuda");
      QCOMPARE(allText(made.window).contains("emulated"), backend == "cuda-emulated");
      QCOMPARE(made.window.findChild<QWidget*>("Device memory")->isVisible(), backend != "cpu");
      QCOMPARE(line(made.window, "State on device"), backend == "cpu" ? "0 B" : "10.0 MiB");
    }
  }

  void theFullestRankIsNeverHiddenAndCanBePicked() {
    for (const uint32_t ranks : {1, 3, 100, 1024}) {
      MadeWindow made(runOn("cuda", ranks));
      made.window.resize(1280, 720);
      made.window.selectWorkspace("memory");
      const auto frame = frameAtLevel(made.run, 1000, 2000, "2", 9);
      frame->ranks.back().rss_bytes = 33 * kMiB;
      made.show(frame);
      QVERIFY(QTest::qWaitForWindowExposed(&made.window));
      QCOMPARE(made.window.size(), QSize(1280, 720));

      auto& bars = dynamic_cast<RankBars&>(*made.window.findChild<QWidget*>("Host memory"));
      QPoint point = bars.rect().center();
      while (point.x() < bars.width() && bars.rankAt(point) != ranks - 1) ++point.rx();
      QTest::mouseClick(&bars, Qt::LeftButton, {}, point);
      made.session.publish();
      QVERIFY(made.session.focus().rank == ranks - 1);
      QCOMPARE(line(made.window, "Resident on host"), "33.0 MiB");
      QTest::mouseClick(&bars, Qt::LeftButton, {}, point);
      QVERIFY(!made.session.focus().rank);
    }
  }

  void aSwitchFromThePanelIsMeasuredBesideItsPrediction() {
    view::Viewer viewer;
    MainWindow& window = viewer.window();
    viewer.start(engineCommand("2"));
    window.show();
    viewer.waitUntil([&] { return window.findChild<QWidget*>("Stimulate")->isEnabled(); });
    auto* tabs = window.findChild<QTabBar*>("Workspaces");
    const std::vector<std::string> names = MainWindow::workspaceNames();
    const int tab = static_cast<int>(std::ranges::find(names, "memory") - names.begin());
    QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(tab).center());
    viewer.waitUntil([&] { return line(window, "Speed of level 2").contains("real time"); });
    QVERIFY(line(window, "Size and back end").endsWith("2 ranks · CPU"));
    QCOMPARE(line(window, "Memory of level procedural"), "not tried");
    const double stored = bytesIn(window, "Synapses on host");
    const double predicted = bytesIn(window, "Prediction of level procedural");
    QVERIFY(stored > 0 && bytesIn(window, "Resident on host") > stored);

    click(window, "Switch to level procedural");
    viewer.waitUntil([&] { return line(window, "Speed of level procedural").contains("real time"); });
    QCOMPARE(chosen(window, "Memory level"), "procedural");
    QVERIFY(bytesIn(window, "Synapses on host") < stored / 4);
    const double measured = bytesIn(window, "Memory of level procedural");
    QCOMPARE(measured, bytesIn(window, "Network on host"));
    QVERIFY(measured < bytesIn(window, "Memory of level 2") - stored / 2);
    QVERIFY(line(window, "Speed of level 2").contains("real time"));
    QVERIFY2(predicted > measured / 2 && predicted < 2 * measured, qPrintable(allText(window)));
    QVERIFY(menuEntry(window, "2").contains("(modelled)"));
  }

  void theEmulatedBackEndShowsItsDeviceBytesAndNoGpu() {
    view::Viewer viewer;
    MainWindow& window = viewer.window();
    viewer.start({program("spikehelm"), "run", "cortex", "--scale", "0.05", "--ranks", "2", "--threads", "1",
                  "--listen", "--record", "none", "--backend", "cuda-emulated"});
    window.selectWorkspace("memory");
    window.show();
    viewer.waitUntil([&] { return line(window, "Speed of level 2").contains("real time"); });
    QVERIFY(line(window, "Size and back end").contains("emulated on the CPU"));
    QVERIFY(bytesIn(window, "Synapses on device") > 0 && bytesIn(window, "State on device") > 0);
    QVERIFY(line(window, "Prediction of level 0").contains("emulated"));
    QVERIFY2(!allText(window).contains("GPU"), qPrintable(allText(window)));
  }

  void aRealEngineRefusesASwitchPastItsLimitAndRunsOn() {
    view::Viewer viewer;
    MainWindow& window = viewer.window();
    viewer.start({program("spikehelm"), "run", "microcircuit", "--scale", "0.25", "--threads", "1",
                  "--listen", "--record", "none", "--memory-level", "procedural", "--memory-limit", "160MiB",
                  "--backend", "cpu"});
    window.selectWorkspace("memory");
    window.show();
    viewer.waitUntil([&] { return line(window, "Speed of level procedural").contains("real time"); });
    QVERIFY(line(window, "Remark of level 2").contains("the limit is 160 MiB"));

    click(window, "Switch to level 2");
    viewer.waitUntil([&] { return line(window, "Notice").contains("Refused"); });
    QVERIFY(line(window, "Notice").contains("would need about"));
    QVERIFY(line(window, "Notice").contains("the limit is 160 MiB"));
    const double refused_ms = viewer.session().latestMs();
    viewer.waitUntil([&] { return viewer.session().latestMs() > refused_ms; });
    QCOMPARE(chosen(window, "Memory level"), "procedural");
    QCOMPARE(line(window, "Memory of level 2"), "not tried");
  }
};

QTEST_MAIN(MemoryPanelTest)
#include "memory_panel_test.moc"

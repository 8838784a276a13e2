// The Load workspace: first on made frames, then against real ranks.
#include <QApplication>
#include <QLabel>
#include <QSpinBox>

#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/plot/mapping.h"
#include "ui/widgets/plot_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

// Rank r owns area r's two tiles.
RunInfo tiledRun(uint32_t ranks) {
  RunInfo run = madeRun(ranks, ranks);
  for (uint32_t population = 0; population < 2 * ranks; ++population) run.tiles.push_back({population, 50});
  return run;
}

// Per model second, each rank works 1 s, transfers 0.1 s and waits 0.3 s.
std::shared_ptr<Frame> evenFrame(const RunInfo& run, uint64_t begin, uint64_t end) {
  auto frame = madeFrame(run, begin, end);
  const double model_s = (frame->end_ms - frame->begin_ms) / 1000;
  frame->wall_s = 2 * model_s;
  for (uint32_t rank = 0; rank < run.ranks; ++rank) {
    frame->ranks[rank] = {.update_s = model_s, .exchange_s = 0.4 * model_s, .wait_s = 0.3 * model_s};
    frame->tiles.push_back({rank, 0.25 * model_s});
    frame->tiles.push_back({rank, 0.75 * model_s});
  }
  return frame;
}

// A window on the Load workspace that has had no frame yet.
struct LoadWindow {
  explicit LoadWindow(uint32_t ranks) : run(tiledRun(ranks)) {
    window.resize(1280, 720);
    window.selectWorkspace("load");
    window.show();
    session.begin(run);
    session.setLink(LinkState::live);
  }

  void show(const std::shared_ptr<Frame>& frame) {
    session.add(frame);
    session.publish();
    QCoreApplication::processEvents();  // lays the window out
    session.setFocus(session.focus());
    session.publish();
  }

  RunInfo run;
  Session session;
  MainWindow window{session};
};

PlotView& plotView(QWidget& window, const char* name) {
  return dynamic_cast<PlotView&>(*window.findChild<QWidget*>(name));
}

const Plot& plotOf(QWidget& window, const char* name) { return plotView(window, name).plot(); }

QPoint pointAt(const PlotView& view, double x, double y) {
  const Mapping map{view.plot(), dataArea(view.plot(), view.rect())};
  return QPointF(map.x(x), map.y(y)).toPoint();
}

int barsSaying(const Plot& plot, const char* words) {
  return static_cast<int>(
      std::ranges::count_if(plot.bars, [&](const Bar& b) { return b.detail.contains(words); }));
}

bool hasKind(const Plot& plot, const char* kind) {
  return std::ranges::find(plot.key, kind, &KeyEntry::name) != plot.key.end();
}

QString diagnosis(QWidget& window) { return window.findChild<QLabel*>("Diagnosis")->text(); }

std::vector<uint32_t> owners(const Session& session) {
  std::vector<uint32_t> by_tile;
  for (const TileSample& tile : session.latest()->tiles) by_tile.push_back(tile.owner);
  return by_tile;
}

}  // namespace

class LoadPanelTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void waitingIsToldFromTransferAndAllShareOneAxis() {
    LoadWindow made(4);
    const auto frame = evenFrame(made.run, 0, 20'000);
    frame->ranks[1].deliver_s = 1;
    frame->diagnosis = "Rank 1 is <b>slow</b>.";
    made.show(frame);
    QCOMPARE(diagnosis(made.window), "Rank 1 is <b>slow</b>.");
    QCOMPARE(line(made.window, "Balance figure"), "75%");
    QCOMPARE(line(made.window, "Communication figure"), "75%");
    QCOMPARE(line(made.window, "Efficiency figure"), "56%");
    QCOMPARE(plotOf(made.window, "Efficiency over time").lines.at(2).points.at(3).y(), 56.25);

    const PlotView& ranks = plotView(made.window, "Time of each rank");
    for (const auto& [phase, value] :
         {std::pair("Waiting", 0.3F), std::pair("Transfer", 0.1F), std::pair("Deliver", 0.5F),
          std::pair("Update", 1.0F), std::pair("Useful work", 1.5F)}) {
      choose(made.window, "Phase", phase);
      QCOMPARE(static_cast<float>(ranks.plot().heatmap->at(1, 3)), value);
    }
    for (const char* name : {"Firing rates beside the load", "Efficiency over time"})
      QCOMPARE(pointAt(plotView(made.window, name), 700, 0).x(), pointAt(ranks, 700, 0).x());
  }

  void oneHotFrameOfOneRankInAThousandShowsAndCanBePicked() {
    constexpr uint32_t kHot = 777;
    LoadWindow made(1024);
    made.session.setSpan(INFINITY);
    for (uint64_t i = 0; i < 1500; ++i) {  // more than are kept unmerged
      const auto frame = evenFrame(made.run, 2 * i, 2 * i + 2);
      if (i == 100) frame->ranks[kHot].update_s *= 8;
      made.session.add(frame);
    }
    made.show(evenFrame(made.run, 3000, 3002));
    QVERIFY(QTest::qWaitForWindowExposed(&made.window));
    QCOMPARE(made.window.size(), QSize(1280, 720));

    PlotView& ranks = plotView(made.window, "Time of each rank");
    const Heatmap heat = ranks.plot().heatmap.value_or(Heatmap{});
    QVERIFY(dataArea(ranks.plot(), ranks.rect()).height() >= 3 * heat.rows);
    const auto peak = static_cast<int>(std::ranges::max_element(heat.values) - heat.values.begin());
    QCOMPARE(static_cast<float>(heat.values.at(peak)), 8.0F);
    const int row = peak / heat.columns;
    const QPoint point =
        pointAt(ranks, heat.left + (peak % heat.columns + 0.5) * heat.column_width, row + 0.5);
    QCOMPARE(ranks.grab().toImage().pixel(point), heat.scale.color(8));
    QVERIFY(heat.scale.level(8) - heat.scale.level(1) > 0.2);

    QTest::mouseClick(&ranks, Qt::LeftButton, {}, point);
    QVERIFY(made.session.focus().rank == kHot);
    click(made.window, "Back to now");
    made.session.publish();
    QVERIFY(plotOf(made.window, "Placement").y.categories.contains("777"));
    QCOMPARE(plotOf(made.window, "Tiles of a rank").y.categories, QStringList{"A777"});
  }

  void aRankShowsItsTilesByCostAndAPreviewLastsUntilTilesMove() {
    LoadWindow made(4);
    made.show(evenFrame(made.run, 0, 1000));
    PlotView& placement = plotView(made.window, "Placement");
    QTest::mouseClick(&placement, Qt::LeftButton, {}, pointAt(placement, 500, 2.5));
    made.session.publish();
    PlotView& tiles = plotView(made.window, "Tiles of a rank");
    QVERIFY(tiles.plot().bars.at(0).detail.startsWith("A2/I on rank 2"));
    QCOMPARE(tiles.plot().bars.at(0).to, 750.0);
    QTest::mouseClick(&tiles, Qt::LeftButton, {}, pointAt(tiles, 500, 0.5));
    QVERIFY(made.session.focus().area == 2U);

    const auto damaged = evenFrame(made.run, 1000, 1000);
    damaged->preview_owners = {9, 0, 1, 1, 2, 2, 3, 3};
    made.show(damaged);
    QCOMPARE(barsSaying(placement.plot(), "Would move"), 0);
    const auto preview = evenFrame(made.run, 1000, 1000);
    preview->preview_owners = {3, 0, 1, 1, 2, 2, 3, 3};
    made.show(preview);
    made.show(evenFrame(made.run, 1000, 2000));
    QCOMPARE(barsSaying(placement.plot(), "Would move to rank 3"), 1);
    QCOMPARE(barsSaying(placement.plot(), "Rank 3 after the move: 1,250"), 1);

    const auto moved = evenFrame(made.run, 2000, 2000);
    moved->tiles[0].owner = 1;
    made.show(moved);
    QCOMPARE(barsSaying(placement.plot(), "Would move"), 0);
    QCOMPARE(barsSaying(placement.plot(), "A0 on rank 1"), 1);
  }

  void aResultStandsBesideThePredictionOfItsOwnMove() {
    LoadWindow made(2);
    uint64_t step = 0;
    const auto answer = [&](const char* origin, const char* command, const char* details) {
      const auto frame = evenFrame(made.run, step, step + 100);
      step += 100;
      frame->outcomes = {{origin, 0, command, frame->end_ms, true, "", details}};
      made.show(frame);
    };
    answer("auto", "rebalance sfc", R"({"tiles_moved":3,"speedup_predicted":1.5,"strategy":"sfc"})");
    QCOMPARE(line(made.window, "Last rebalance"), "Automatic rebalance by sfc at 10.0 ms");
    QCOMPARE(line(made.window, "Speed-up measured"), "–");
    answer("window", "rebalance graph preview", R"({"tiles_to_move":1,"speedup_predicted":1.01})");
    QCOMPARE(line(made.window, "Cost of the move"), "1 tile to move");
    answer("engine", "rebalance result", R"({"speedup_predicted":1.5,"speedup_measured":1.4})");
    QCOMPARE(line(made.window, "Speed-up predicted"), "1.50×");
    QCOMPARE(line(made.window, "Speed-up measured"), "1.40×");
    QVERIFY(plotOf(made.window, "Efficiency over time")
                .marks.back()
                .detail.contains("1.40×, against a predicted 1.50×"));
    answer("window", "rebalance knapsack", R"({"tiles_moved":1,"speedup_predicted":1.1})");
    QCOMPARE(line(made.window, "Speed-up measured"), "–");
    answer("engine", "rebalance result", R"({"speedup_measured":null,"speedup_unmeasured":"it changed"})");
    QCOMPARE(line(made.window, "Speed-up measured"), "–");
    QVERIFY(line(made.window, "Cost of the move").startsWith("No speed-up measured: it changed"));
  }

  void oneLoadBalanceIsOnShow() {
    MadeWindow made(madeRun(2, 2));
    const auto diagnosed = [&](uint64_t step, double balance) {
      const auto frame = madeFrame(made.run, step, step + 1000);
      frame->diagnosis = "Rank 1 holds the others up (load balance 61%) because of V1 (dorsal).";
      frame->load_balance = frame->communication_efficiency = balance;
      made.window.selectWorkspace("overview");
      made.show(frame);
      const QString in_overview = line(made.window, "Load balance");
      made.window.selectWorkspace("load");
      return QStringList{in_overview, line(made.window, "Balance figure"), diagnosis(made.window)};
    };
    QCOMPARE(diagnosed(1000, 0.61).join('|'),
             "61%|61%|Rank 1 holds the others up (load balance 61%) because of V1 (dorsal).");
    QCOMPARE(diagnosed(2000, 0).join('|'), "75%|75%|Rank 1 holds the others up because of V1 (dorsal).");
  }

  void aSlowRankIsFoundPreviewedRepairedAndUndone() {
    view::Viewer viewer;
    MainWindow& window = viewer.window();
    const Session& session = viewer.session();
    viewer.start(engineCommand("2"));
    window.selectWorkspace("load");
    window.show();
    viewer.waitUntil([&] { return hasKind(plotOf(window, "Instructions"), "receive"); });
    const Plot steps = plotOf(window, "Instructions");
    QVERIFY(hasKind(steps, "update") && hasKind(steps, "deliver") && hasKind(steps, "send"));
    QVERIFY(std::ranges::any_of(steps.links, [&](const BarLink& link) {
      return steps.bars[link.before].top < 1 && steps.bars[link.after].top > 1;
    }));

    const auto answered = [&](const char* words) {
      viewer.waitUntil([&] {
        return line(window, "Notice").contains(words) || line(window, "Notice").contains("Refused");
      });
      return line(window, "Notice").contains(words);
    };
    const QString source = chosen(window, "Cost source") == "timer" ? "counts" : "timer";
    choose(window, "Cost source", source);
    viewer.waitUntil([&] { return session.latest()->cost_source == source.toStdString(); });
    click(window, "Trace now");
    QVERIFY(answered("Tracing"));

    PlotView& placement = plotView(window, "Placement");
    QTest::mouseClick(&placement, Qt::LeftButton, {}, pointAt(placement, placement.plot().x.high / 10, 1.5));
    viewer.waitUntil([&] { return window.findChild<QSpinBox*>("Rank to slow")->value() == 1; });
    const Plot tiles = plotOf(window, "Tiles of a rank");
    QVERIFY(!tiles.bars.empty());
    QCOMPARE(barsSaying(tiles, "on rank 1:"), std::ssize(tiles.bars));

    window.findChild<QDoubleSpinBox*>("Slowdown")->setValue(4);
    click(window, "Slow the rank");
    QVERIFY(answered("Rank 1 now takes 4× as long"));
    viewer.waitUntil([&] {
      return diagnosis(window).contains("rank 1", Qt::CaseInsensitive) &&
             line(window, "Balance figure").chopped(1).toInt() < 72;
    });

    const std::vector<uint32_t> before = owners(session);
    choose(window, "Strategy", "sfc");
    click(window, "Preview");
    viewer.waitUntil([&] { return line(window, "Last rebalance").startsWith("Preview by sfc"); });
    QVERIFY(barsSaying(plotOf(window, "Placement"), "Would move to rank 0") > 0);
    QVERIFY(line(window, "Speed-up predicted").endsWith("×"));  // its size depends on how busy the cores are
    QVERIFY(line(window, "Speed-up ceiling").chopped(1).toDouble() > 1);
    QCOMPARE(owners(session), before);

    click(window, "Rebalance by strategy");
    viewer.waitUntil([&] { return line(window, "Last rebalance").startsWith("Rebalance by sfc"); });
    QVERIFY2(owners(session) != before, qPrintable(line(window, "Notice")));
    viewer.waitUntil([&] { return line(window, "Speed-up measured").endsWith("×"); });
    QVERIFY(line(window, "Load balance measured").endsWith('%'));
    choose(window, "Traced", "change");
    QVERIFY(hasKind(plotOf(window, "Instructions"), "build"));

    click(window, "Undo rebalance");
    QVERIFY(answered("back."));
    viewer.waitUntil([&] { return owners(session) == before; });

    click(window, "Automatic balancing");
    viewer.waitUntil([&] { return line(window, "Last rebalance").startsWith("Automatic rebalance by sfc"); });
    QVERIFY(window.findChild<QAbstractButton*>("Automatic balancing")->isChecked());
    click(window, "Automatic balancing");
    viewer.waitUntil([&] { return session.latest()->balancing == "off"; });
  }
};

QTEST_MAIN(LoadPanelTest)
#include "load_panel_test.moc"

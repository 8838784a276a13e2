// The Communication workspace: first on made frames, then against real ranks.
#include <QApplication>
#include <QRandomGenerator>
#include <QTabBar>
#include <numeric>

#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/store/exchange_wording.h"
#include "ui/widgets/plot_view.h"
#include "ui/widgets/workspace.h"
#include "ui/workspaces/communication/area_traffic.h"
#include "ui/workspaces/communication/flow_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

// A tile for each population. Each area's first population has many synapses in the next area.
RunInfo wiredRun(uint32_t areas, uint32_t ranks) {
  RunInfo run = madeRun(areas, ranks);
  run.window_steps = 10;
  for (uint32_t p = 0; p < run.populations.size(); ++p) {
    run.tiles.push_back({p, static_cast<uint32_t>(run.populations[p].neurons)});
    if (p % 2 == 0) run.projections.push_back({p, (p + 2) % (2 * areas), 100'000});
  }
  return run;
}

// The `tenth`th tenth of a model second. Every population fires, and area a lies on rank a.
std::shared_ptr<Frame> frameOf(const RunInfo& run, uint64_t tenth, const std::string& exchange,
                               std::vector<Traffic> traffic) {
  auto frame = madeFrame(run, 1000 * tenth, 1000 * (tenth + 1), [](uint64_t, size_t) { return 1; });
  frame->exchange = exchange;
  frame->traffic = std::move(traffic);
  for (uint32_t tile = 0; tile < run.tiles.size(); ++tile) frame->tiles.push_back({tile / 2 % run.ranks});
  for (RankSample& rank : frame->ranks) rank = {.exchange_s = 0.3, .wait_s = 0.25};
  return frame;
}

// Each rank sends the next 8,000 bytes: 2,000 useful, 5,200 unneeded and 800 of padding.
std::vector<Traffic> roundTheRing(uint32_t ranks) {
  std::vector<Traffic> traffic(ranks);
  for (uint32_t rank = 0; rank < ranks; ++rank)
    traffic[rank] = {rank, (rank + 1) % ranks, 300, 8000, 900, 250};
  return traffic;
}

struct MadeWorkspace : MadeWindow {
  explicit MadeWorkspace(const RunInfo& made) : MadeWindow(madeRun(4, 4)) {
    session.begin(run = made);
    window.resize(1280, 720);
    window.selectWorkspace("communication");
  }
};

template <class View = PlotView>
View& viewOf(QWidget& window, const char* name) {
  return dynamic_cast<View&>(*window.findChild<QWidget*>(name));
}

const Heatmap& cellsOf(QWidget& window, const char* name) {
  static const Heatmap kNone;
  const std::optional<Heatmap>& heatmap = viewOf(window, name).plot().heatmap;
  return heatmap ? *heatmap : kNone;
}

double sumOf(const Heatmap& heat) {
  return std::accumulate(heat.values.begin(), heat.values.end(), 0.0,
                         [](double sum, double value) { return std::isnan(value) ? sum : sum + value; });
}

bool isNear(double a, double b) { return std::abs(a - b) <= 1e-9 * std::max({1.0, a, b}); }

bool hasPanel(QWidget& window, const QString& title) {
  return std::ranges::any_of(window.findChildren<QWidget*>(),
                             [&](QWidget* w) { return w->isVisible() && w->accessibleName() == title; });
}

int pixelsOf(const QImage& image, const QColor& color) {
  int count = 0;
  for (int y = 20; y < image.height(); ++y) {  // below the key
    for (int x = 0; x < image.width(); ++x) count += image.pixel(x, y) == color.rgb();
  }
  return count;
}

class PaintCounter : public QObject {
 public:
  int paints = 0;

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    paints += event->type() == QEvent::Paint;
    return false;
  }
};

// A figure for the log, not an assertion.
double framesPerSecond(QWidget& view) {
  PaintCounter counter;
  view.installEventFilter(&counter);
  QElapsedTimer timer;
  timer.start();
  QEventLoop loop;
  QTimer::singleShot(1500, &loop, &QEventLoop::quit);
  loop.exec();
  return 1000.0 * counter.paints / timer.elapsed();
}

constexpr const char *kRanks = "Traffic between ranks", *kAreas = "Traffic between areas",
                     *kFlow = "Flow between ranks";

}  // namespace

class CommunicationPanelTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    applyTheme();
    QCOMPARE(kExchangeWords.size(), Names<ExchangeKind>::all.size());
    for (const char* name : Names<ExchangeKind>::all) QVERIFY(findExchange(name) != nullptr);
  }

  void eachMeasureIsShownAndExchangesAreNeverMixed() {
    MadeWorkspace made(wiredRun(4, 4));
    made.show(frameOf(made.run, 0, "allgather", {{2, 0, 100, 400, 0, 0}}));
    QVERIFY(hasPanel(made.window, "Between ranks (logical)"));
    made.show(frameOf(made.run, 1, "ring", roundTheRing(4)));
    made.session.setFocus({.cursor_ms = 150});
    made.session.publish();
    QVERIFY(hasPanel(made.window, "Between ranks (measured)") &&
            hasPanel(made.window, "Between areas (modelled)"));
    QVERIFY(hasPanel(made.window, "Bytes over time (measured and logical)"));
    QCOMPARE(line(made.window, "Total traffic"), "320 kB/model s: 25% useful, 65% unneeded, 10% padding");
    for (const auto& [measure, amount] : {std::pair{"All bytes", 80.0},
                                          {"Useful bytes", 20},
                                          {"Unneeded bytes", 52},
                                          {"Padding", 8},
                                          {"Spikes", 9000},
                                          {"Messages", 3000}}) {
      choose(made.window, "Measure", measure);
      QCOMPARE(cellsOf(made.window, kRanks).at(3, 0), amount);
      QVERIFY(std::isnan(cellsOf(made.window, kRanks).at(2, 0)));
      QCOMPARE(sumOf(cellsOf(made.window, kAreas)), 4 * (amount == 3000 ? 9000 : amount));
    }
    made.session.setFocus({.cursor_ms = 50});
    made.session.publish();
    QCOMPARE(sumOf(cellsOf(made.window, kRanks)), 1000);
  }

  void theTableKeepsEachExchangeAndSwitches() {
    MadeWorkspace made(wiredRun(4, 4));
    made.show(frameOf(made.run, 0, "ring", roundTheRing(4)));
    const auto building = frameOf(made.run, 1, "ring", {});
    building->busy_with = "rebalance knapsack";
    made.show(building);
    const auto held = frameOf(made.run, 2, "alltoall", {{0, 1, 200, 1200, 100, 100}});
    held->speed_limit = 0.1;
    made.show(held);
    const auto row = [&](const std::string& exchange) {
      QStringList cells;
      for (const char* column :
           {"Kind", "Messages", "Bytes", "Useful share", "Transfer", "Waiting", "Real-time factor"})
        cells << line(made.window, (column + (" of " + exchange)).c_str());
      return cells.join('|');
    };
    QCOMPARE(row("ring"), "measured|12,000|320 kB|25%|500 ms|2.5 s|10");
    QCOMPARE(row("bruck"), "measured|not tried|||||");
    choose(made.window, "Unit of the table", "interval");
    QCOMPARE(row("alltoall"), "logical|2|12 B|67%|500 µs|2.5 ms|10 (limited)");

    click(made.window, "Switch to alltoall");
    click(made.window, "Switch to recursive-doubling");
    made.session.setLink(LinkState::finished);
    made.session.publish();
    click(made.window, "Switch to p2p");
    QCOMPARE(made.sent, QStringList{"exchange recursive-doubling"});
    QCOMPARE(made.window.size(), QSize(1280, 720));
    QVERIFY(made.window.findChild<QWidget*>("Stop")->isVisible());
  }

  void blocksOfRanksAreShownAsBlocks() {
    RunInfo run = wiredRun(300, 1024);
    run.ranks_per_block = 8;
    MadeWorkspace made(run);
    // Each block sends 8,000 bytes to the next, and twice as many within itself.
    std::vector<Traffic> traffic;
    for (uint32_t first = 0; first < 1024; first += 8) {
      traffic.push_back({first, first, 600, 16'000, 1800, 500});
      traffic.push_back({first, (first + 8) % 1024, 300, 8000, 900, 250});
    }
    for (const uint64_t tenth : {0, 1}) {
      made.show(frameOf(run, tenth, tenth == 0 ? "ring" : "p2p", traffic));
      for (const char* name : {kRanks, kAreas}) QVERIFY(isNear(sumOf(cellsOf(made.window, name)), 128 * 240));
    }
    QVERIFY(QTest::qWaitForWindowExposed(&made.window));
    QVERIFY(hasPanel(made.window, "Between blocks of 8 ranks (measured)"));
    PlotView& matrix = viewOf(made.window, kRanks);
    const int per_cell = 1024 / cellsOf(made.window, kRanks).rows;
    QCOMPARE(matrix.plot().y.categories.first(), QString("0–%1").arg(per_cell - 1));
    QCOMPARE(viewOf<FlowView>(made.window, kFlow).arcCount(), 32);

    // The first click opens a cell, down to single blocks, and the second selects a block's first rank.
    for (int clicks = 0; clicks < 2; ++clicks) {
      QTest::mouseClick(&matrix, Qt::LeftButton, {},
                        dataArea(matrix.plot(), matrix.rect()).bottomRight().toPoint() - QPoint(2, 2));
      made.session.publish();
    }
    QCOMPARE(matrix.plot().y.categories.last(), "1016–1023");
    QCOMPARE(cellsOf(made.window, kRanks).at(0, 0), 160);
    QCOMPARE(cellsOf(made.window, kRanks).at(0, 1), 80);
    QVERIFY(made.session.focus().rank == 1016 && matrix.plot().selected_row == 7);

    made.window.selectWorkspace("overview");
    QCOMPARE(cellsOf(made.window, "Communication").at(127, 127), 160);
    QCOMPARE(cellsOf(made.window, "Communication").at(127, 0), 80);
  }

  void aRunWithoutNeuronsShowsOnlyTheWorkspacesThatItCanFill() {
    MadeWindow made(madeRun(4, 4));
    const auto offered = [&] {
      const auto* tabs = made.window.findChild<QTabBar*>("Workspaces");
      QStringList names;
      for (int tab = 0; tab < tabs->count(); ++tab) {
        if (tabs->isTabVisible(tab)) names << tabs->tabText(tab);
      }
      return names;
    };
    QCOMPARE(offered().size(), MainWindow::workspaceNames().size() - 3);
    QVERIFY(!offered().contains("Calls") && !offered().contains("Weights") && !offered().contains("Sheet"));

    const RunInfo run = madeRun(0, 4);
    made.session.begin(run);
    const auto frame = frameOf(run, 0, "p2p", roundTheRing(4));
    frame->memory_level.clear();
    made.show(frame);
    QCOMPARE(offered(), QStringList({"Load", "Communication"}));
    QVERIFY(made.window.findChild<QWidget*>("Time of each rank")->isVisible());
    for (const std::string& name : MainWindow::workspaceNames()) {
      made.window.selectWorkspace(name);
      QVERIFY(made.window.workspace().hasItsColumns() && !made.window.grab().isNull());
    }
    made.window.selectWorkspace("communication");
    QCOMPARE(cellsOf(made.window, kRanks).at(3, 0), 80);

    made.show(frameOf(run, 1, "p2p", {}));
    QVERIFY(offered().contains("Memory"));
  }

  // Ranks 0 to 2 form a ring, in which area 0 feeds area 2 through rank 1. Ranks 3 and 4 are another group.
  void relayedSpikesBelongToTheAreaThatFiredThem() {
    RunInfo run = wiredRun(5, 5);
    run.projections = {{0, 4, 100'000}, {6, 8, 100'000}};
    History history(run);
    history.add(
        frameOf(run, 0, "ring",
                {{0, 1, 2, 80, 10, 0}, {1, 2, 2, 80, 10, 10}, {2, 0, 2}, {3, 4, 1, 24, 3, 3}, {4, 3, 1}}));
    QStringList cells;
    for (const Flow& flow : areaTraffic(run, rankTraffic(history, {0, 100}).value_or(RankTraffic{}),
                                        {1, 0, 0, 0, 0, 0, 1, 0, 0, 0}))
      cells << QString("%1>%2 %3").arg(flow.from).arg(flow.to).arg(flow.volume.spikes);
    QCOMPARE(cells, QStringList({"0>2 100", "0>5 100", "3>4 30"}));
  }

  void theAreasAddUpToTheRanks() {
    QRandomGenerator random(7);
    for (int trial = 0; trial < 300; ++trial) {
      RunInfo run = wiredRun(random.bounded(1, 7), random.bounded(2, 9));
      const auto populations = static_cast<uint32_t>(run.populations.size());
      for (PathwayInfo& projection : run.projections)
        projection = {random.bounded(populations), random.bounded(populations), random.bounded(300U)};
      History history(run);
      Volume counted;
      for (int tenth = 0; tenth < 2; ++tenth) {
        std::vector<Traffic> traffic(random.bounded(20));
        for (Traffic& pair : traffic) {
          const uint32_t spikes = random.bounded(100);
          pair = {random.bounded(run.ranks),
                  random.bounded(run.ranks),
                  1,
                  8 * spikes + random.bounded(50U),
                  spikes,
                  random.bounded(spikes + 1)};
        }
        const auto frame = frameOf(run, tenth, kExchangeWords[trial % 6].name, traffic);
        counted += Volume::of(*frame) * 5;
        history.add(frame);
      }
      std::vector<double> rates(populations);
      for (double& rate : rates) rate = random.bounded(3);
      Volume shared;
      for (const Flow& flow : areaTraffic(run, rankTraffic(history, {0, 200}).value_or(RankTraffic{}), rates))
        shared += flow.volume;
      QVERIFY(isNear(shared.bytes, counted.bytes) && isNear(shared.spikes, counted.spikes));
      QVERIFY(isNear(shared.needed_spikes, counted.needed_spikes));
    }
  }

  void aThousandRanksAreSummedAndCanBeOpened() {
    MadeWorkspace made(wiredRun(300, 1024));
    made.show(frameOf(made.run, 0, "ring", roundTheRing(1024)));
    QVERIFY(QTest::qWaitForWindowExposed(&made.window));
    PlotView& matrix = viewOf(made.window, kRanks);
    const auto clickCorner = [&] {
      QTest::mouseClick(&matrix, Qt::LeftButton, {},
                        dataArea(matrix.plot(), matrix.rect()).bottomRight().toPoint() - QPoint(2, 2));
      made.session.publish();
    };
    for (const char* name : {kRanks, kAreas}) {
      QVERIFY(cellsOf(made.window, name).rows <= 65);
      QVERIFY(isNear(sumOf(cellsOf(made.window, name)), 1024 * 80));
    }
    clickCorner();
    QCOMPARE(matrix.plot().y.categories.last(), "1023");
    QCOMPARE(cellsOf(made.window, kRanks).at(0, 1), 80);
    QCOMPARE(viewOf<FlowView>(made.window, kFlow).arcCount(), 32);
    clickCorner();
    QVERIFY(made.session.focus().rank == 1023);
    QCOMPARE(viewOf<FlowView>(made.window, kFlow).arcCount(), 2);
    click(made.window, "Show all of Traffic between ranks");
    QVERIFY(isNear(sumOf(cellsOf(made.window, kRanks)), 1024 * 80));
  }

  void aMillionPairsAddUp() {
    MadeWorkspace made(wiredRun(512, 1024));
    std::vector<Traffic> traffic;
    for (uint32_t pair = 0; pair < 1024 * 1024; ++pair) {
      if (pair / 1024 != pair % 1024) traffic.push_back({pair / 1024, pair % 1024, 2, 100, 12, 3});
    }
    const auto frame = frameOf(made.run, 0, "allgather", std::move(traffic));
    made.session.add(frame);
    QElapsedTimer timer;
    timer.start();
    made.session.publish();
    qInfo("a refresh with every pair of 1,024 ranks took %lld ms", timer.elapsed());
    for (const char* name : {kRanks, kAreas}) QVERIFY(isNear(sumOf(cellsOf(made.window, name)), 1024 * 1023));
    QVERIFY(viewOf<FlowView>(made.window, kFlow).remark().contains("32 of 992"));
    made.window.resize(1920, 1080);
    QVERIFY(QTest::qWaitForWindowExposed(&made.window));
    QVERIFY(!made.window.grab().isNull());
    qInfo("the 3D view drew %.1f frames/s with 128 arcs",
          framesPerSecond(viewOf<FlowView>(made.window, kFlow)));
  }

  // This fails if a shader does not compile.
  void theDartsTakeTheColoursOfTheirBytesAndMove() {
    MadeWorkspace made(wiredRun(4, 4));
    auto& flow = viewOf<FlowView>(made.window, kFlow);
    made.show(frameOf(made.run, 0, "p2p", {{0, 2, 1, 800, 100, 100}, {3, 1, 1, 800, 100, 100}}));
    QVERIFY(QTest::qWaitForWindowExposed(&made.window));
    const QImage useful = flow.grab().toImage();
    QVERIFY(!flow.isFlat());
    QVERIFY(pixelsOf(useful, theme().good) > 50 && pixelsOf(useful, theme().warning) == 0);
    QTRY_VERIFY_WITH_TIMEOUT(flow.grab().toImage() != useful, kPatienceMs);

    made.show(frameOf(made.run, 1, "allgather", {{0, 2, 1, 800, 100, 0}, {3, 1, 1, 800, 100, 0}}));
    const QImage unneeded = flow.grab().toImage();
    QVERIFY(pixelsOf(unneeded, theme().good) == 0 && pixelsOf(unneeded, theme().warning) > 50);
    QTest::mouseClick(&flow, Qt::LeftButton, {}, flow.discs()[2].centre.toPoint());
    made.session.publish();
    QVERIFY(made.session.focus().rank == 2 && flow.arcCount() == 1);
  }

  void everyExchangeIsTriedOnRealRanks() {
    view::Viewer viewer;
    MainWindow& window = viewer.window();
    const Session& session = viewer.session();
    viewer.start(engineCommand("4"));
    window.selectWorkspace("communication");
    window.resize(1920, 1080);
    window.show();
    viewer.waitUntil([&] { return session.canSteer() && session.latestMs() > 100; });
    for (const auto& [name, pairs] : {std::pair{std::string("alltoall"), 12},
                                      {"allgather", 12},
                                      {"ring", 4},
                                      {"recursive-doubling", 8},
                                      {"bruck", 8},
                                      {"p2p", 12}}) {
      const std::string exchange = name;
      click(window, ("Switch to " + exchange).c_str());
      viewer.waitUntil([&] { return session.latest()->exchange == exchange; });
      const double switched_ms = session.latestMs();
      viewer.waitUntil([&] { return session.latestMs() > switched_ms + 100; });
      viewer.session().publish();

      const Heatmap& ranks = cellsOf(window, kRanks);
      QCOMPARE(std::ranges::count_if(ranks.values, [](double value) { return value > 0; }), pairs);
      QVERIFY(isNear(sumOf(cellsOf(window, kAreas)), sumOf(ranks)));
      QVERIFY(hasPanel(window,
                       exchange.starts_with("all") ? "Between ranks (logical)" : "Between ranks (measured)"));
      QCOMPARE(line(window, ("Useful share of " + exchange).c_str()) == "100%", exchange == "p2p");
      QVERIFY(line(window, ("Real-time factor of " + exchange).c_str()).toDouble() > 0);
    }
    // Whole areas lie on each rank, so none sends to itself, and p2p sends nothing that has no area.
    const Heatmap& areas = cellsOf(window, kAreas);
    for (int i = 0; i < areas.rows; ++i)
      QVERIFY(std::isnan(areas.at(i, i)) && std::isnan(areas.at(i, areas.rows - 1)));

    qInfo("the 3D view drew %.1f frames/s beside four running ranks",
          framesPerSecond(viewOf<FlowView>(window, kFlow)));
  }
};

QTEST_MAIN(CommunicationPanelTest)
#include "communication_panel_test.moc"

// The Machines workspace: first on made frames, then against real ranks.
#include <QApplication>
#include <QElapsedTimer>
#include <QPainter>
#include <QSpinBox>

#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/machines/machines_workspace.h"
#include "ui/workspaces/machines/network_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

template <class Widget>
Widget& find(QWidget& window, const char* name) {
  return dynamic_cast<Widget&>(*window.findChild<QWidget*>(name));
}

bool isWorking(QWidget& window) {
  return std::ranges::any_of(window.findChildren<QWidget*>(), [](QWidget* widget) {
    const auto* workspace = dynamic_cast<MachinesWorkspace*>(widget);
    return workspace != nullptr && workspace->isWorking();
  });
}

bool settles(QWidget& window) {
  return QTest::qWaitFor([&] { return !isWorking(window); }, kPatienceMs);
}

void type(QWidget& window, const char* name, const QString& number) {
  auto& box = find<QAbstractSpinBox>(window, name);
  box.selectAll();
  QTest::keyClicks(&box, number);
  QTest::keyClick(&box, Qt::Key_Return);
}

}  // namespace

class MachinesPanelTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void figuresFollowTheChoices() {
    MadeWindow made;
    MainWindow& window = made.window;
    window.selectWorkspace("machines");
    QVERIFY(settles(window));
    QCOMPARE(line(window, "Diameter"), "8");
    QCOMPARE(line(window, "Bisection width"), "16");
    QVERIFY(line(window, "Source of the link figures").contains("assumptions"));

    auto& table = find<TopologyComparisonView>(window, "Comparison");
    QTest::mouseClick(&table, Qt::LeftButton, {}, QPoint(20, table.height() * 9 / 16));
    QCOMPARE(chosen(window, "Topology"), "hypercube");
    choose(window, "Machine traffic", "allreduce");
    type(window, "Machine block size", "4000");
    type(window, "Latency", "2");
    type(window, "Per hop", "0");
    type(window, "Bandwidth", "1");
    QVERIFY(settles(window));
    QCOMPARE(line(window, "Cut-through"), "36 µs");
    const NetworkFigure& figure = *find<NetworkView>(window, "Network").figure();
    QCOMPARE(figure.curves.size(), 192U);
    QCOMPARE(figure.busiest_bytes, 4000.0);

    type(window, "Nodes", "100");
    QVERIFY(settles(window));
    QVERIFY(line(window, "Traffic on the machine").contains("power of two"));
    QCOMPARE(line(window, "Diameter"), "–");
    choose(window, "Topology", "dragonfly");
    QVERIFY(settles(window));
    QVERIFY(line(window, "Bisection width").contains(" to "));

    // A made run has no tiles.
    QVERIFY(find<PlotView>(window, "Strong scaling").plot().note.contains("measured no costs"));
    click(window, "Measure the links");
    QCOMPARE(made.sent, QStringList{"ping-pong"});
  }

  void aLinkIsColouredAndReadByItsLoad() {
    const Machine machine(Topology::mesh, 3);
    Flow flow(machine, {});
    flow.send(1, 0, 1500);
    flow.end_round();
    const NetworkFigure figure = networkFigure(flow);
    QImage image(400, 200, QImage::Format_RGB32);
    image.fill(Qt::black);
    QPainter painter(&image);
    paintNetwork(painter, image.rect(), figure);
    painter.end();
    QCOMPARE(readOut(figure, image.rect(), {114, 92}), "node 0 to node 1: 0 B\nnode 1 to node 0: 1.5 kB");
    QCOMPARE(image.pixel(114, 92), colorAt(ColorMap::viridis, 1));
    QCOMPARE(readOut(figure, image.rect(), {218, 92}), "node 1 to node 2: 0 B\nnode 2 to node 1: 0 B");
    QVERIFY(qGray(image.pixel(218, 92)) < qGray(image.pixel(114, 92)));
    QCOMPARE(readOut(figure, image.rect(), {114, 20}), QString());
  }

  void theLargestMachineIsWorkedOutBesideTheEventLoop() {
    MadeWindow made;
    MainWindow& window = made.window;
    window.selectWorkspace("machines");
    choose(window, "Topology", "full");
    type(window, "Nodes", "2048");
    type(window, "Nodes", "4096");
    QVERIFY(isWorking(window));
    QCOMPARE(line(window, "Diameter"), "–");
    QElapsedTimer gap;
    qint64 longest_ms = 0;
    QTimer tick;
    connect(&tick, &QTimer::timeout, [&] { longest_ms = std::max(longest_ms, gap.restart()); });
    gap.start();
    tick.start(1);
    QVERIFY(settles(window));
    QCOMPARE(line(window, "Bisection width"), "4,194,304");
    QCOMPARE(find<NetworkView>(window, "Network").figure()->curves.size(), kMostDrawnLinks);
    choose(window, "Topology", "hypercube");
    QVERIFY(settles(window));
    QCOMPARE(line(window, "Bisection width"), "2,048");
    qInfo("the event loop stood still for at most %lld ms", longest_ms);
    choose(window, "Machine traffic", "alltoall");  // and the window closes with work in hand
  }

  void aRealRunGivesTrafficScalingAndLinkFigures() {
    view::Viewer viewer;
    MainWindow& window = viewer.window();
    viewer.start(engineCommand("2"));
    window.selectWorkspace("machines");
    window.show();
    viewer.waitUntil([&] { return line(window, "Scaling summary").startsWith("Fastest"); });
    const Plot strong = find<PlotView>(window, "Strong scaling").plot();
    const std::vector<QPointF>&amdahl = strong.lines.at(1).points, &predicted = strong.lines.at(2).points;
    QCOMPARE(predicted.size(), 13U);
    QCOMPARE(predicted[0], QPointF(1, 1));
    for (size_t i = 1; i < predicted.size(); ++i) QVERIFY(predicted[i].y() < amdahl[i].y());
    QCOMPARE(find<PlotView>(window, "Weak scaling").plot().lines.at(2).points[0], QPointF(1, 100));

    const auto messages = [&](const char* mapping) {
      choose(window, "Machine traffic", mapping);
      const auto& totals = find<TopologyComparisonView>(window, "Comparison").comparison().rows.back().totals;
      viewer.waitUntil([&] { return totals.has_value(); });
      return totals->messages;
    };
    QVERIFY(std::abs(messages("ranks") - 2) < 0.2);
    QVERIFY(line(window, "Traffic on the machine").contains("2 ranks lie evenly spaced"));
    QVERIFY(messages("tiles") > 64);

    click(window, "Measure the links");
    viewer.waitUntil([&] {
      return line(window, "Source of the link figures").contains("gave the latency and bandwidth");
    });
    const auto& outcomes = viewer.session().history()->outcomes();
    const LinkCosts measured = *measured_costs(*std::ranges::find(outcomes, "ping-pong", &Outcome::command));
    QVERIFY(std::abs(find<QDoubleSpinBox>(window, "Latency").value() - 1e6 * measured.latency_s) < 1e-3);
    type(window, "Bandwidth", "123");
    QVERIFY(!line(window, "Source of the link figures").contains("bandwidth"));
  }
};

QTEST_MAIN(MachinesPanelTest)
#include "machines_panel_test.moc"

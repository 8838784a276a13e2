// The Activity workspace: first on made frames, then against real ranks.
#include <QApplication>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QMenu>
#include <QTabBar>

#include "app/view/viewer.h"
#include "tests/ui/driving.h"
#include "ui/plot/mapping.h"
#include "ui/plot/table.h"
#include "ui/scene/warm_up.h"
#include "ui/store/wording.h"
#include "ui/widgets/plot_view.h"
#include "ui/widgets/workspace.h"
#include "ui/workspaces/activity/column_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

enum Page { kCortex, kRates, kSpikes, kStatistics, kRhythms, kResponse };

PlotView& plotView(QWidget& window, const char* name) {
  return dynamic_cast<PlotView&>(*window.findChild<QWidget*>(name));
}

const Plot& plotOf(QWidget& window, const char* name) { return plotView(window, name).plot(); }

QPoint pointAt(const PlotView& view, double x, double y) {
  const Mapping map{view.plot(), dataArea(view.plot(), view.rect())};
  return QPointF(map.x(x), map.y(y)).toPoint();
}

QString hover(const PlotView& view, double x, double y) {
  return readOut(view.plot(), view.rect(), pointAt(view, x, y));
}

QTabBar& pages(QWidget& window) { return *window.findChild<QTabBar*>("Activity pages"); }

void turnTo(QWidget& window, Page page) {
  QTest::mouseClick(&pages(window), Qt::LeftButton, {}, pages(window).tabRect(page).center());
  QCoreApplication::processEvents();
}

// Opens a view's context menu, and clicks the entry that starts with these words.
bool chooseInMenu(QWidget& view, QPoint point, const QString& words) {
  QContextMenuEvent event(QContextMenuEvent::Mouse, point, view.mapToGlobal(point));
  QApplication::sendEvent(&view, &event);
  auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  if (menu == nullptr) return false;
  for (QAction* action : menu->actions()) {
    if (!action->text().startsWith(words) || !action->isEnabled()) continue;
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
    return true;
  }
  menu->close();
  return false;
}

// Only A0/E fires, at 125 spikes/s, and A2 has no inhibitory neurons.
struct ActivityWindow : MadeWindow {
  static RunInfo withGap() {
    RunInfo made = madeRun(3, 1);
    made.populations.pop_back();
    made.areas[2].neurons = 80;
    return made;
  }

  explicit ActivityWindow(RunInfo made = withGap()) : MadeWindow(std::move(made)) {
    window.resize(1280, 720);
    window.selectWorkspace("activity");
    QCoreApplication::processEvents();
  }
};

}  // namespace

class ActivityTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void noNeuronsLooksDifferentFromSilent() {
    ActivityWindow made;
    QCOMPARE(made.window.size(), QSize(1280, 720));
    PlotView& map = plotView(made.window, "Rate map");
    QVERIFY(hover(map, 0.5, 0.5).endsWith("\n125 spikes/s"));
    QVERIFY(hover(map, 1.5, 1.5).endsWith("\n0 spikes/s"));
    QVERIFY(hover(map, 1.5, 2.5).endsWith("\nno neurons"));
    const QImage picture = map.grab().toImage();
    QVERIFY(picture.pixel(pointAt(map, 1.2, 1.2)) != picture.pixel(pointAt(map, 1.2, 2.2)));
    const ColorScale scale = map.plot().heatmap.value_or(Heatmap{}).scale;
    QCOMPARE(scale.level(10) - scale.level(1), scale.level(1) - scale.level(0.1));
  }

  void aColumnsLayersCanBePickedAndStimulated() {
    ActivityWindow made;
    auto& columns = dynamic_cast<activity::ColumnView&>(*made.window.findChild<QWidget*>("Cortical columns"));
    const QImage picture = columns.grab().toImage();
    QVERIFY(!columns.isFlat());
    const auto left = [&](size_t area) {
      return (columns.discs()[area].centre - QPointF(columns.discs()[area].radius / 4, 0)).toPoint();
    };
    QVERIFY(qGray(picture.pixel(left(0))) > 180 && qGray(picture.pixel(left(1))) < 30);
    QTest::mouseClick(&columns, Qt::LeftButton, {}, left(1));
    QVERIFY(made.session.focus().area == 1U);
    QVERIFY(chooseInMenu(columns, left(1), "Stimulate A1/E\t"));
    QCOMPARE(made.sent, QStringList{text(to_text(command::Stimulate{"A1/E", 200, 200}))});
    QCOMPARE(pages(made.window).currentIndex(), kResponse);
  }

  // The Overview's cortex is compared, because the columns' pulses move with the clock.
  void warmingUpTheShadersLeavesThePictureAsItIs() {
    MadeWindow made(madeRun(8, 2));
    auto& columns = dynamic_cast<BallView&>(*made.window.findChild<QWidget*>("Cortical columns"));
    const QWidgetList cortices = made.window.findChildren<QWidget*>("Cortex");
    const auto shown = std::ranges::find_if(cortices, &QWidget::isVisible);
    QVERIFY(shown != cortices.end() && !columns.isVisible());
    QWidget& cortex = **shown;
    const QImage cold = cortex.grab().toImage();
    SceneWarmUp warm_up(made.window);
    warm_up.start();
    QTRY_VERIFY_WITH_TIMEOUT(!warm_up.isBusy(), 60000);
    QVERIFY(!columns.warmUp() && !columns.isFlat());
    QTest::mouseDClick(&cortex, Qt::MiddleButton);  // draws it again, from where it was
    QCOMPARE(cortex.grab().toImage(), cold);
  }

  void anotherInputIsRememberedAndARecordingTakesNone() {
    ActivityWindow made;
    PlotView& map = plotView(made.window, "Rate map");
    QVERIFY(chooseInMenu(map, pointAt(map, 1.5, 0.5), "Other input"));
    auto* current = made.window.findChild<QDialog*>()->findChild<QDoubleSpinBox*>("Current");
    current->setValue(-75);
    QTest::keyClick(current, Qt::Key_Return);
    turnTo(made.window, kCortex);
    QVERIFY(chooseInMenu(map, pointAt(map, 0.5, 2.5), "Stimulate A2\t-75 pA"));
    QCOMPARE(made.sent, (QStringList{text(to_text(command::Stimulate{"A0/I", 200, -75})),
                                     text(to_text(command::Stimulate{"A2", 200, -75}))}));
    made.session.setLink(LinkState::recording);
    QVERIFY(!chooseInMenu(map, pointAt(map, 0.5, 2.5), "Stimulate"));
  }

  void aWeightHasItsTargetsUnit() {
    RunInfo run = madeRun(2, 1);
    run.populations[1].neuron = run.populations[2].neuron = run.populations[3].neuron = "iaf_psc_delta";
    ActivityWindow made(run);
    PlotView& map = plotView(made.window, "Rate map");
    QVERIFY(chooseInMenu(map, pointAt(map, 0.5, 0.5), "Other input"));
    auto* dialog = made.window.findChild<QDialog*>();
    auto* weight = dialog->findChild<QDoubleSpinBox*>("Weight");
    dialog->findChild<QComboBox*>("Input")->setCurrentIndex(1);
    for (const auto& [target, shown] :
         {std::pair("A0", "0.150 pA or mV"), {"A0/E", "87.800 pA"}, {"A1", "0.150 mV"}}) {
      dialog->findChild<QComboBox*>("Target")->setCurrentText(target);
      QCOMPARE(weight->text().replace(',', '.'), shown);
    }
    QTest::keyClick(weight, Qt::Key_Return);
    turnTo(made.window, kCortex);
    QVERIFY(chooseInMenu(map, pointAt(map, 1.5, 0.5), "Stimulate A0/I\t4,000 spikes/s of 0.15 mV"));
    QVERIFY(!chooseInMenu(map, pointAt(map, 0.5, 0.5), "Stimulate A0/E\t"));  // it asks for a weight in pA
  }

  void aSpikeSourceIsNoTarget() {
    RunInfo run = madeRun(2, 1);
    run.populations[0].neuron = run.populations[1].neuron = run.populations[3].neuron = "spike_source";
    for (PopulationInfo& population : run.populations) population.raster_stride = 1;
    ActivityWindow made(run);
    const auto* targets = made.window.findChild<QComboBox*>("Target");
    QVERIFY(targets->count() == 2 && targets->itemText(0) == "A1" && targets->itemText(1) == "A1/E");
    PlotView& map = plotView(made.window, "Rate map");
    QVERIFY(!chooseInMenu(map, pointAt(map, 0.5, 0.5), "Stimulate"));
    QVERIFY(!chooseInMenu(map, pointAt(map, 1.5, 1.5), "Stimulate A1/I"));
    turnTo(made.window, kSpikes);
    PlotView& raster = plotView(made.window, "Spike raster");
    QTest::mouseClick(&raster, Qt::LeftButton, {}, pointAt(raster, 50, 0.5));
    QCOMPARE(made.sent, QStringList());
  }

  void neuronsGoByTheirOwnIds() {
    RunInfo run = madeRun(1, 1);
    run.populations[1].raster_stride = 10;
    run.raster_ids = {{1, 0, 500}, {1, 10, 9'000'000'000}};
    ActivityWindow made(run);
    const auto frame = madeFrame(run, 1000, 2000);
    frame->raster = {{1, 10, 500}};
    frame->probes = {{1, 3}};
    frame->probe_ids = {{1, 3, 777}};
    frame->potentials.assign(1000, -60);
    made.show(frame);
    turnTo(made.window, kSpikes);
    PlotView& raster = plotView(made.window, "Spike raster");
    QVERIFY(hover(raster, 150, 1.25).startsWith("A0/I, neuron 500\n"));
    QVERIFY(toCsv(tableOf(raster.plot())).endsWith("\"A0/I\",9000000000,150\n"));
    QCOMPARE(plotOf(made.window, "Membrane potentials").lines.at(0).name, "A0/I 777");
    QTest::mouseClick(&raster, Qt::LeftButton, {}, pointAt(raster, 150, 1.75));
    QCOMPARE(made.sent, QStringList{"probe A0/I 9000000000"});
  }

  void aResponseIsToldFromNoneAndFromNoneSoFar() {
    ActivityWindow made;
    turnTo(made.window, kResponse);
    QVERIFY(plotOf(made.window, "Response latency").note.contains("Nothing was stimulated"));
    const auto firing = [](uint64_t step, size_t population) {
      return population == 0 || (population == 2 && step >= 1300);
    };
    const auto first = madeFrame(made.run, 1000, 2000, firing);
    first->outcomes = {{.command = "stimulate A0 current=1 duration=5", .time_ms = 100, .applied = true}};
    made.show(first);
    const QStringList& rows = plotOf(made.window, "Response latency").y.categories;
    QCOMPARE(rows, (QStringList{"A1: 31 ms", "A0: none so far", "A2: none so far"}));
    made.show(madeFrame(made.run, 2000, 3000, firing));
    QCOMPARE(rows, (QStringList{"A1: 31 ms", "A0: no response", "A2: no response"}));
  }

  void eachProbedVariableHasItsOwnUnit() {
    RunInfo run = madeRun(1, 1);
    for (PopulationInfo& population : run.populations) population.raster_stride = 1;
    run.populations[1].neuron = "parrot_neuron";
    run.variables = {{0, "V_m", "mV"}, {0, "g_ex", "nS"}, {0, "w", "pA"}};
    ActivityWindow made(run);
    turnTo(made.window, kSpikes);
    const auto frame = madeFrame(run, 1000, 2000);
    frame->probes = {{0, 3, 2}, {0, 3, 0}};
    for (int step = 0; step < 1000; ++step)
      frame->potentials.insert(frame->potentials.end(), {step / 10.0, -60});
    made.show(frame);
    QCOMPARE(plotOf(made.window, "Membrane potentials").y.quantity.title(), "Potential (mV)");
    QCOMPARE(plotOf(made.window, "Membrane potentials").lines.size(), 1U);
    const Plot& adaptation = plotOf(made.window, "w (pA)");
    QCOMPARE(adaptation.lines.at(0).name, "A0/E 3 w");
    QVERIFY(adaptation.y.low == 0 && adaptation.y.high == 100);

    QCoreApplication::processEvents();
    PlotView& raster = plotView(made.window, "Spike raster");
    for (const char* variable : {"V_m", "g_ex", "w"}) {
      choose(made.window.workspace(), "Variable to probe", variable);
      for (const double row : {3.5 / 80, 1.5})
        QTest::mouseClick(&raster, Qt::LeftButton, {}, pointAt(raster, 150, row));
    }
    QCOMPARE(made.sent, (QStringList{"probe A0/E 3 variable=V_m off", "probe A0/E 3 variable=g_ex",
                                     "probe A0/E 3 variable=w off"}));
  }

  void aFaultIsNoRefusal() {
    ActivityWindow made;
    turnTo(made.window, kRates);
    const auto frame = madeFrame(made.run, 1000, 1000);
    frame->outcomes = {
        {.origin = "engine", .command = "run", .time_ms = 100, .reason = "at 100.1 ms, it ran away"}};
    made.show(frame);
    QCOMPARE(line(made.window, "Notice"), "The run cannot go on: at 100.1 ms, it ran away.");
    const Mark& mark = plotOf(made.window, "Rate traces").marks.at(0);
    QVERIFY(mark.label == "Fault" && mark.is_problem);
  }

  void aResponseEndsAtTheNextStimulusAndPassesOverOneThatNeverActed() {
    ActivityWindow made;
    turnTo(made.window, kResponse);
    const auto frame = madeFrame(made.run, 1000, 4000, [](uint64_t step, size_t population) {
      return population == 0 || (population == 2 && step >= 1800);
    });
    frame->outcomes = {{.command = "stimulate A0 current=1 duration=5", .time_ms = 100, .applied = true},
                       {.command = "stimulate A2 current=1", .time_ms = 120, .applied = true},
                       {.command = "cancel A2", .time_ms = 120, .applied = true},
                       {.command = "stimulate A1 current=1", .time_ms = 180, .applied = true}};
    made.show(frame);
    const QStringList& rows = plotOf(made.window, "Response latency").y.categories;
    QCOMPARE(rows.value(0), "A1: 1 ms");
    made.session.seek(150);
    made.session.publish();
    QCOMPARE(rows, (QStringList{"A0: no response", "A1: no response", "A2: no response"}));
  }

  void everyPageCopesWithOddModels() {
    RunInfo lone = madeRun(1, 1), flat = madeRun(2, 1), empty = madeRun(40, 1);
    flat.populations = {{"A0", 0, 100, 1}, {"A1", 1, 100, 7}};
    empty.areas[0].neurons = empty.populations[0].neurons = empty.populations[1].neurons = 0;
    for (const RunInfo& run : {lone, flat, empty}) {
      ActivityWindow made(run);
      made.show(madeFrame(run, 1000, 3000));
      for (const Page page : {kCortex, kRates, kSpikes, kStatistics, kRhythms, kResponse}) {
        turnTo(made.window, page);
        made.window.grab();
        QCOMPARE(made.window.size(), QSize(1280, 720));
      }
      QCOMPARE(plotOf(made.window, "Power spectrum").note.isEmpty(), false);  // the rates are constant
      QCOMPARE(plotOf(made.window, "Spike raster").note.isEmpty(), run.populations[0].raster_stride > 0);
    }
  }

  void aPieceOfWorkOnRealRanks() {
    view::Viewer viewer;
    MainWindow& window = viewer.window();
    Session& session = viewer.session();
    // Which areas respond, and which fires fastest, depends on the moment. So the test acts only in pauses.
    std::vector<std::string> engine = engineCommand("2");
    engine.insert(engine.end(), {"--at", "520:pause", "--at", "1200:pause", "--at", "1270:pause"});
    const auto runTo = [&](double time_ms) {
      session.request("resume");
      viewer.waitUntil([&] { return session.latestMs() == time_ms && session.latest()->paused; });
      session.publish();
    };
    viewer.start(engine);
    window.selectWorkspace("activity");
    window.show();
    viewer.waitUntil([&] { return session.latestMs() == 520 && plotOf(window, "Rate map").heatmap; });

    session.setSpan(INFINITY);  // whatever the pace, the stimulus stays in the statistics
    PlotView& map = plotView(window, "Rate map");
    QCOMPARE(map.plot().x.categories.join(' '), "23E 23I 4E 4I 5E 5I 6E 6I");
    QTest::mouseClick(&map, Qt::LeftButton, {}, pointAt(map, 2.5, 0.5));
    QVERIFY(session.focus().area == 0U);
    QVERIFY(chooseInMenu(map, pointAt(map, 2.5, 0.5), "Stimulate V1\t"));
    runTo(1200);
    const Plot& latencies = plotOf(window, "Response latency");
    QVERIFY(!latencies.y.categories.filter("no response").isEmpty());
    const auto latency = [&](const QString& area) {
      const auto bar = std::ranges::find_if(
          latencies.bars, [&](const Bar& b) { return b.detail.startsWith(area + " rises"); });
      return bar == latencies.bars.end() ? NAN : bar->to;
    };
    QVERIFY2(latency("V1") <= 8 && latency("V1") < latency("V2") && latency("V2") < latency("V3A"),
             qPrintable(latencies.y.categories.join(", ")));

    turnTo(window, kStatistics);
    double percent = 0;
    for (const Bar& bar : plotOf(window, "Rate distribution").bars) percent += bar.top;
    QCOMPARE(percent, 100.0);
    QVERIFY(plotOf(window, "Synchrony").bars.size() >= 6);
    turnTo(window, kRhythms);
    QVERIFY(plotOf(window, "Correlation").heatmap.value_or(Heatmap{}).at(0, 1) > 0.5);

    turnTo(window, kSpikes);
    PlotView& raster = plotView(window, "Spike raster");
    const RasterBand::Spike spike = raster.plot().raster.at(2).spikes.back();
    const RasterBand& band = raster.plot().raster[2];
    const uint32_t row = spike.neuron / band.stride;
    const QPoint on_spike = pointAt(raster, spike.x, 2 + (row + 0.5) / band.rows) - QPoint(1, 0);
    const QString read = readOut(raster.plot(), raster.rect(), on_spike);
    QVERIFY2(read.startsWith("V1/4E, neuron ") && read.contains("Spike at") && read.contains("1 in "),
             qPrintable(read));
    QTest::mouseClick(&raster, Qt::LeftButton, {}, on_spike);
    QVERIFY(!session.focus().cursor_ms);
    const Plot& potentials = plotOf(window, "Membrane potentials");
    runTo(1270);
    QVERIFY(!potentials.lines.empty() && potentials.lines[0].points.size() > 20);
    QCOMPARE(potentials.lines[0].name, "V1/4E " + read.section('\n', 0, 0).section(' ', -1));
    for (const QPointF& point : potentials.lines[0].points) QVERIFY(point.y() > -150 && point.y() <= -50);
    click(window.workspace(), "Stop probing");
    viewer.waitUntil([&] { return session.latest()->probes.empty(); });

    window.findChild<QDoubleSpinBox*>("Alarm rate")->setValue(20);
    choose(window, "Alarm action", "pause");
    auto* alarm = window.findChild<QAbstractButton*>("Rate alarm");
    QTest::keyClick(alarm, Qt::Key_Space);
    viewer.waitUntil([&] { return !session.latest()->alarm.empty() && alarm->isChecked(); });
    QVERIFY(chooseInMenu(raster, pointAt(raster, raster.plot().x.low + 50, 0.5), "Stimulate V1\t"));
    runTo(1290);  // the end of the alarm's first window
    QVERIFY(session.notice().text.contains("rate alarm"));
    QVERIFY(session.notice().kind == Notice::Kind::problem);
    turnTo(window, kRates);
    const Plot& traces = plotOf(window, "Rate traces");
    QVERIFY(std::ranges::any_of(traces.marks,
                                [](const Mark& m) { return m.label == "Alarm: V1" && m.is_problem; }));
    QCOMPARE(traces.lines.back().points.at(0).y(), 20.0);
  }
};

QTEST_MAIN(ActivityTest)
#include "activity_test.moc"

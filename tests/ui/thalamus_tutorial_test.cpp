// Follows docs/tutorial-thalamus.md with the mouse alone, on real ranks, and checks what its text says. The
// trials begin wherever the run pauses, so the bounds leave room for the noise of the trials.
#include <QContextMenuEvent>

#include "tests/ui/mouse_driving.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/plot_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

constexpr double kAfterOwnPulseMs = 1000, kPeriodMs = 200, kRunawayMs = 200;

void clickDownTo(QWidget& window, const QString& name, double value) {
  auto& box = part<QDoubleSpinBox>(window, name);
  const QPoint arrow(box.width() - 6, 3 * box.height() / 4);
  for (int clicks = 0; clicks < 9 && box.value() > 1.001 * value; ++clicks)
    QTest::mouseClick(&box, Qt::LeftButton, {}, arrow);
  require(qFuzzyCompare(box.value(), value),
          "the arrow leads " + name + " to its value, not to " + box.text());
}

void setPaused(const OwnDesktop& own, bool paused) {
  own.session().publish();
  press(own.window(), "Pause");
  await("the engine follows the button", [&] { return own.session().latest()->paused == paused; });
}

void runTrials(const OwnDesktop& own, uint64_t count = 20) {
  Session& session = own.session();
  const double onset_ms = session.latestMs();
  clickTab(own.window(), "Experiment pages", "Trials");
  clickDownTo(own.window(), "Trial trials", count);
  press(own.window(), "Start trials");
  await("the first trial is given", [&] { return session.latest()->trials_to_come == count - 1; });
  setPaused(own, false);
  await("the trials are over", [&] { return session.latestMs() >= onset_ms + count * kPeriodMs; });
  setPaused(own, true);
  session.publish();
  require(line(own.window(), "Trial progress") == QString("Set 1: %1 of %1 trials.").arg(count),
          "the protocol shows its end");
}

// Goes back to before the trials, and gives the output of L4I another strength.
void branchWith(const OwnDesktop& own, double onset_ms, double strength) {
  Session& session = own.session();
  QWidget& window = own.window();
  clickTab(window, "Experiment pages", "Network");
  auto& rates = part<PlotView>(window, "Population rates");
  session.publish();
  const Mapping map{rates.plot(), dataArea(rates.plot(), rates.rect())};
  const QPoint edge = QPointF(map.x(onset_ms), map.area.center().y()).toPoint();
  QContextMenuEvent right_click(QContextMenuEvent::Mouse, edge, rates.mapToGlobal(edge));
  QApplication::sendEvent(&rates, &right_click);
  pick(&part<QMenu>(rates, "Time menu"), {"Branch from here"});
  await("the run is back at the first onset", [&] {
    return session.latestMs() == onset_ms &&
           session.history()->answers().back().command.starts_with("rewind");
  });
  session.publish();

  dragInMatrix(window, "L4I", "", qRound(80 * (strength - 1)));
  await("the edit is in force", [&] {
    const std::vector<EditInForce>& edits = session.latest()->edits;
    return edits.size() == 1 && edits[0].source == "L4I" && edits[0].value == strength;
  });
}

struct Response {
  double baseline_hz = 0, latency_ms = 0, peak_hz = 0, change_hz = 0;
};

std::map<QString, Response> responsesOf(QWidget& window, const QString& set) {
  std::map<QString, Response> responses;
  for (const QVariantList& row : tableOf(*part(window, "Trial responses").parentWidget()).rows) {
    if (row[0] != set) continue;
    const Response& each = responses[row[1].toString()] = {row[3].toDouble(), row[4].toDouble(),
                                                           row[5].toDouble(), row[7].toDouble()};
    qInfo("%s, %s: baseline %.1f, latency %.1f, peak %.0f, change %.1f", qPrintable(set),
          qPrintable(row[1].toString()), each.baseline_hz, each.latency_ms, each.peak_hz, each.change_hz);
  }
  return responses;
}

}  // namespace

class ThalamusTutorialTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void aPulsePassesThroughTheLayersWithAndWithoutInhibition() {
    const OwnDesktop own;
    QDir::setCurrent(own.folder.path());  // the suggested run folder is below the present one
    press(own.window(), "New run button");
    QWidget& form = part(own.window(), "New run");
    clickItem(form, "Model", "microcircuit");
    auto& thalamus = part<QAbstractButton>(form, "Thalamus");
    QTest::mouseClick(&thalamus, Qt::LeftButton, {}, {8, thalamus.height() / 2});
    clickDownTo(form, "Scale", 0.1);
    clickDownTo(form, "In-degree scale", 0.1);
    press(form, "Start");
    own.awaitFrames();
    QWidget& window = own.window();
    clickTab(window, "Workspaces", "Experiment");
    clickItem(window, "Time shown", "All that is kept");
    await("the model's own pulse has passed", [&] { return own.session().latestMs() > kAfterOwnPulseMs; });
    setPaused(own, true);
    const double onset_ms = own.session().latestMs();

    clickTab(window, "Experiment pages", "Trials");
    press(window, "Thalamic pulse");
    clickItem(window, "PSTH bin", "1 ms");
    clickItem(window, "PSTH span", "the first 40 ms");
    runTrials(own);
    takePicture(window, "thalamus-pulse");
    const std::map<QString, Response> intact = responsesOf(window, "Set 1");
    QCOMPARE(intact.at("TH").latency_ms, 1.0);
    QVERIFY(intact.at("L4E").latency_ms >= 2 && intact.at("L4E").latency_ms <= 4);
    for (const char* later : {"L23E", "L5E"})
      QVERIFY(intact.at(later).latency_ms > intact.at("L4E").latency_ms && intact.at(later).latency_ms <= 9);

    branchWith(own, onset_ms, 0.5);
    runTrials(own);
    takePicture(window, "thalamus-weakened");
    const std::map<QString, Response> halved = responsesOf(window, "Set 1");
    QCOMPARE(responsesOf(window, "Set 1 of Branch 1").at("L4E").peak_hz, intact.at("L4E").peak_hz);
    QCOMPARE(halved.at("TH").peak_hz, intact.at("TH").peak_hz);
    QVERIFY(halved.at("L4E").change_hz > intact.at("L4E").change_hz);
    QVERIFY(halved.at("L23E").change_hz > 1.3 * intact.at("L23E").change_hz);
    QVERIFY(halved.at("L4E").baseline_hz < 6);

    branchWith(own, onset_ms, 0);
    setPaused(own, false);
    await("the rates have shot up", [&] { return own.session().latestMs() > onset_ms + kRunawayMs; });
    setPaused(own, true);
    runTrials(own, 5);
    clickItem(window, "Overlaid set", "Set 1 of Branch 1");
    own.session().publish();
    takePicture(window, "thalamus-cut");
    const std::map<QString, Response> cut = responsesOf(window, "Set 1");
    QVERIFY(cut.at("L4E").baseline_hz > 300);
    QVERIFY(std::abs(cut.at("L4E").change_hz) < 0.02 * cut.at("L4E").baseline_hz);
  }
};

QTEST_MAIN(ThalamusTutorialTest)
#include "thalamus_tutorial_test.moc"

// Follows docs/tutorial-brunel.md with the mouse alone, on real ranks, and checks what its text says. It also
// takes the tutorial's pictures.
#include <QRegularExpression>

#include "tests/ui/mouse_driving.h"
#include "ui/widgets/plot_view.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace spikehelm::ui;

namespace {

constexpr double kSettlingMs = 400;

struct Regime {
  double rate_hz = 0;  // of E
  double peak_hz = 0;  // as the spectrum's caption gives it
};

// Waits until the edits are in force and the plots show nothing from before them, and reads the plots.
Regime readRegime(const OwnDesktop& own, double inhibition, double drive) {
  Session& session = own.session();
  await("the edits are in force", [&] {
    const experiment::EditedModel model(session.history()->run(), session.latest()->edits);
    const experiment::Group excitatory{{}, {0}}, inhibitory{{}, {1}}, all{{}, {0, 1}};
    const experiment::Value factor = model.factor(inhibitory, all), input = model.drive(all);
    return factor.mean == inhibition && input.mean == drive && !factor.varies && !input.varies &&
           !model.factor(excitatory, all).edited;
  });
  const double end_ms = session.latestMs() + kSettlingMs + session.visible().length();
  await("the network settles", [&] { return session.latestMs() >= end_ms; });
  session.publish();

  Regime regime;
  double bins = 0;
  for (const QPointF& point : part<PlotView>(own.window(), "Population rates").plot().lines.at(0).points) {
    if (!std::isnan(point.y())) regime.rate_hz += (point.y() - regime.rate_hz) / ++bins;
  }
  const auto& spectrum = part<PlotView>(own.window(), "Spectrum");
  static const QRegularExpression kFrequency(" at ([0-9.]+) Hz");
  for (const QWidget* caption : spectrum.parentWidget()->parentWidget()->findChildren<QWidget*>()) {
    if (const auto found = kFrequency.match(caption->accessibleDescription()); found.hasMatch())
      regime.peak_hz = found.captured(1).toDouble();
  }
  qInfo("%.1f spikes/s, and a peak at %.1f Hz", regime.rate_hz, regime.peak_hz);
  return regime;
}

bool isWithin(double value, double low, double high) { return value >= low && value <= high; }

}  // namespace

class BrunelTutorialTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { applyTheme(); }

  void oneRunGoesThroughTheFourRegimes() {
    const OwnDesktop own;
    QDir::setCurrent(own.folder.path());  // the suggested run folder is below the present one
    press(own.window(), "New run button");
    QWidget& form = part(own.window(), "New run");
    clickItem(form, "Model", "brunel");
    press(form, "Start");
    own.awaitFrames();
    QWidget& window = own.window();
    clickTab(window, "Workspaces", "Experiment");
    clickItem(window, "Time shown", "Last 500 ms");
    clickItem(window, "Rate bin", "Bin: 2 ms");

    auto& raster = part<PlotView>(window, "Raster");
    QTest::mouseClick(&raster, Qt::LeftButton, {},
                      dataArea(raster.plot(), raster.rect()).center().toPoint() - QPoint(0, 20));
    const Regime asynchronous = readRegime(own, 1, 1);
    QVERIFY(isWithin(asynchronous.rate_hz, 28, 30));
    QCOMPARE(part<PlotView>(window, "Potentials").plot().lines.size(), 1U);
    takePicture(window, "brunel-asynchronous");

    clickItem(window, "Time shown", "Last 200 ms");
    dragInMatrix(window, "I", "", -32);
    const Regime regular = readRegime(own, 0.6, 1);
    QVERIFY(isWithin(regular.rate_hz, 200, 220));
    const double harmonic = regular.peak_hz / regular.rate_hz;
    QVERIFY(harmonic > 0.5 && std::abs(harmonic / std::round(harmonic) - 1) < 0.05);
    takePicture(window, "brunel-regular");

    dragFactor(window, "Strength", 1.2);
    dragFactor(window, "Drive", 2);
    const Regime fast = readRegime(own, 1.2, 2);
    QVERIFY(isWithin(fast.rate_hz, 42, 47));
    QVERIFY(isWithin(fast.peak_hz, 130, 210));
    takePicture(window, "brunel-fast");

    clickItem(window, "Time shown", "Last 2 s");
    dragFactor(window, "Drive", 0.45);
    dragFactor(window, "Strength", 0.9);
    const Regime slow = readRegime(own, 0.9, 0.45);
    QVERIFY(isWithin(slow.rate_hz, 3.5, 5.5));
    QVERIFY(isWithin(slow.peak_hz, 10, 30));
    takePicture(window, "brunel-slow");

    clickItem(window, "Time shown", "Last 500 ms");
    press(window, "Reset all");
    QVERIFY(isWithin(readRegime(own, 1, 1).rate_hz, 28, 30));
  }
};

QTEST_MAIN(BrunelTutorialTest)
#include "brunel_tutorial_test.moc"

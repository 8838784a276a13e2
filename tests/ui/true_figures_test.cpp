// Figures that `spikehelm view` saves of real runs whose right answers are known.
#include <QRegularExpression>
#include <QtTest/QTest>

#include "engine/protocol/recording.h"
#include "tests/support/model_run.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

QString figureOf(const QString& run, const QString& name, const QString& suffix = "csv") {
  const QTemporaryDir folder;
  const QString file = folder.filePath("figure." + suffix);
  const Finished view = spikehelm_program(QString("view %1 --figure %2 --out %3").arg(run, name, file));
  if (view.status != 0) throw std::runtime_error("no figure: " + view.err.toStdString());
  return contents(file);
}

QString figureOf(Run& run, const QString& name, const QString& suffix = "csv") {
  run.report();
  return figureOf(run.folder(), name, suffix);
}

// The measured spectrum's highest point between two frequencies.
QPointF peakIn(const QString& csv, double from_hz, double to_hz) {
  QPointF peak;
  for (const QString& row : csv.split('\n').filter("Measured")) {
    const QPointF point(row.section(',', 1, 1).toDouble(), row.section(',', 2).toDouble());
    if (point.x() >= from_hz && point.x() <= to_hz && point.y() > peak.y()) peak = point;
  }
  return peak;
}

// Brunel (2000), model A, with g = 3 and eta = 2. Every neuron fires every 3 ms.
QString brunel() {
  QString toml;
  for (const auto& [name, size] : {std::pair("E", 10000), {"I", 2500}}) {
    toml += population(
        name, size, "iaf_psc_delta",
        "params = { tau_m = 20.0, t_ref = 2.0, E_L = 0.0, V_reset = 10.0, V_th = 20.0, V_m = 0.0 }\n"
        "poisson = [{ rate_hz = 20000.0, weight = 0.1, delay = 1.5 }]");
    toml += joined("E", name, "fixed_indegree", "indegree = 1000\nweight = 0.1\ndelay = 1.5");
    toml += joined("I", name, "fixed_indegree", "indegree = 250\nweight = -0.3\ndelay = 1.5");
  }
  return toml;
}

// The recording as one whose frames count only in bins.
QString withoutStepCounts(Run& run) {
  RecordingReader reader(run.file("telemetry.rec").toStdString());
  RunInfo info = reader.run();
  info.counts_steps = false;
  std::string bytes = std::string(kRecordingHeader) + encode_message(info);
  while (std::optional<Frame> frame = reader.next()) {
    frame->step_counts.clear();
    bytes += encode_message(*frame);
  }
  return save(run.file("bins.rec"), QByteArray::fromStdString(bytes));
}

}  // namespace

class TrueFiguresTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { qputenv("QT_XCB_GL_INTEGRATION", "none"); }

  void brunelsFastRhythmIsAt333Hz() {
    ModelRun model(brunel(), "--backend cpu --threads 1 --duration 420 --record none");
    const QString csv = figureOf(model.run(), "activity/power-spectrum");
    const QPointF peak = peakIn(csv, 100, 600);
    QVERIFY2(std::abs(peak.x() - 333) < 3, qPrintable(QString::number(peak.x())));
    QVERIFY(peakIn(csv, 150, 190).y() < peak.y() / 10);
    QVERIFY(figureOf(model.run(), "activity/power-spectrum", "svg").contains(" at 333 Hz"));
  }

  void aRhythmOfAnySpeedKeepsItsFrequency_data() {
    QTest::addColumn<int>("steps");
    for (const int steps : {2, 7, 19}) QTest::addRow("every %d steps", steps) << steps;
  }

  void aRhythmOfAnySpeedKeepsItsFrequency() {
    QFETCH(int, steps);
    ModelRun model(population("A", 5, "iaf_psc_exp",
                              QString("params = { I_e = 1e5, t_ref = %1 }").arg(0.1 * (steps - 1))),
                   "--duration 300 --record none");
    const QString counted = figureOf(model.run(), "activity/power-spectrum");
    for (const QString& csv :
         {counted, figureOf(withoutStepCounts(model.run()), "activity/power-spectrum")}) {
      const double hz = 1e4 / steps;
      QVERIFY2(std::abs(peakIn(csv, 0, 1.5 * hz).x() / hz - 1) < 0.02,
               qPrintable(QString::number(peakIn(csv, 0, 1.5 * hz).x())));
    }
  }

  void aResponseInBurstsIsInTheTable() {
    Run run(
        "microcircuit --scale 0.1 --backend cpu --threads 1 --duration 410 --record none "
        "--at \"200:stimulate L5E current=200 duration=200\"");
    const QString csv = figureOf(run, "activity/response-latency");
    const QRegularExpressionMatch row =
        QRegularExpression("L5E rises from [0-9.]+ spikes/s after ([0-9.]+) ms, and averages ([0-9.]+)")
            .match(csv);
    QVERIFY2(row.hasMatch() && row.captured(1).toDouble() <= 30 && row.captured(2).toDouble() > 40,
             qPrintable(csv));
  }

  // Each command makes a frame, so the window has a long past to fetch, as it has after a while in a lesson.
  void aFigureOfALiveRunShowsItsPresent() {
    const QTemporaryDir folder;
    QString script = "# spikehelm commands 1\n";
    for (int step = 1; step < 2500; ++step) script += QString("%1:speed max\n").arg(0.1 * step);
    ModelRun model(population("A", 1, "iaf_psc_exp", "params = { I_e = 1e5 }"),
                   "--listen --record none --commands " +
                       save(folder.filePath("script"), script.toUtf8() + "250:pause\n"));
    QTRY_VERIFY_WITH_TIMEOUT(contents(model.run().file("commands.log")).contains("pause"), kPatienceMs);
    QCOMPARE(spikehelm_program("steer --wait 300 " + model.run().folder() + " status").status, 0);
    const QString last = figureOf(model.run().folder(), "activity/spike-raster").section('\n', -2, -2);
    QVERIFY2(last.section(',', -1).toDouble() > 247, qPrintable(last));
  }

  void aPictureNeverReplacesARunsFile() {
    ModelRun model(population("A", 1, "iaf_psc_exp"), "--duration 1");
    model.run().report();
    const QString file = model.run().file("spikes.h5");
    const QByteArray before = contents(file);
    QCOMPARE(spikehelm_program("view " + model.run().folder() + " --screenshot " + file).status, 2);
    QCOMPARE(contents(file), before);
  }

  void aReleasedRecordingsSpectrumClaimsOnlyItsSample() {
    const QString recording = qt_path(source_path("tests/fixtures/released-0.1/run/telemetry.rec"));
    QVERIFY(figureOf(recording, "activity/power-spectrum", "svg").contains("sampled neurons"));
  }

  void aSpikeSourceIsInTheRaster() {
    ModelRun model(
        population("In", 3, "spike_source", "file = 'table.csv'") + population("A", 2, "iaf_psc_exp"),
        "--duration 10", "neuron,time_ms\n2,1.5\n0,7\n");
    const QString csv = figureOf(model.run(), "activity/spike-raster");
    QVERIFY2(csv.endsWith("\n\"In\",2,1.5\n\"In\",0,7\n"), qPrintable(csv));
  }

  void noTwoPopulationsShareAColour() {
    QString toml;
    for (int p = 0; p < 16; ++p)
      toml += population(QString("P%1").arg(p), 1, "iaf_psc_exp", "params = { I_e = 900.0 }");
    ModelRun model(toml, "--duration 30");
    const QString svg = figureOf(model.run(), "activity/population-traces", "svg");
    QSet<QString> colours;
    for (const auto& name : QRegularExpression("<text fill=\"(#\\w+)\"[^>]*>P\\d+<").globalMatch(svg))
      colours << name.captured(1);
    QCOMPARE(colours.size(), 16);
  }
};

QTEST_GUILESS_MAIN(TrueFiguresTest)
#include "true_figures_test.moc"

// Poisson rates that vary in time, and the microcircuit's thalamus.
#include <QtTest/QTest>
#include <numbers>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

// Neurons that fire in each step in which their input has a spike.
QString relays(int size, const QString& input) {
  return population("relay", size, "iaf_psc_delta",
                    "params = {t_ref = 0}\npoisson = [{weight = 20, delay = 1, " + input + "}]");
}

constexpr int kDelaySteps = 10;

// The mean of a Poisson count that is above zero for this share of the neurons.
double mean_count(double share) { return -std::log(1 - share); }

QJsonObject population_in(const QJsonObject& report, const QString& name) {
  for (const QJsonValue each : report["populations"].toArray()) {
    if (each["name"] == name) return each.toObject();
  }
  return {};
}

}  // namespace

class InputsTest : public QObject {
  Q_OBJECT

 private slots:
  // These are the steps in which the generators of NEST 3.10.0 sent spikes to a spike_recorder.
  void spikes_are_sent_in_the_steps_of_nest_data() {
    QTest::addColumn<QString>("input");
    QTest::addColumn<QList<qint64>>("steps");
    QTest::newRow("start and stop") << "rate_hz = 1e7, start = 1, stop = 1.5"
                                    << QList<qint64>{12, 13, 14, 15, 16};
    QTest::newRow("list") << "rate_times = [0.1, 0.4, 1, 1.5], rate_values = [1e7, 0, 1e7, 0]"
                          << QList<qint64>{2, 3, 10, 11, 12, 13, 14};
    QTest::newRow("list with start and stop")
        << "rate_times = [0.1], rate_values = [1e7], start = 1, stop = 1.5"
        << QList<qint64>{12, 13, 14, 15, 16};
    QTest::newRow("sine with start and stop")
        << "rate_hz = 1e7, amplitude = 1, frequency = 1, start = 1, stop = 1.5"
        << QList<qint64>{10, 11, 12, 13, 14};
    QTest::newRow("sine that goes below zero")
        << "rate_hz = 0, amplitude = 1e7, frequency = 1000, phase = 90, stop = 1.5"
        << QList<qint64>{1, 2, 8, 9, 10, 11, 12};
    QTest::newRow("no time") << "rate_hz = 1e7, stop = 0" << QList<qint64>{};
  }

  void spikes_are_sent_in_the_steps_of_nest() {
    QFETCH(QString, input);
    QFETCH(QList<qint64>, steps);
    for (qint64& step : steps) step += kDelaySteps;
    for (const QString backend : {"cpu", "cuda-emulated"})
      QCOMPARE(ModelRun(relays(1, input), "--duration 4 --threads 1 --backend " + backend).spike_steps(),
               steps);
  }

  void the_counts_follow_a_sine_and_drive_scales_all_of_it() {
    constexpr int kNeurons = 4000;
    ModelRun run(relays(kNeurons, "rate_hz = 1000, amplitude = 600, frequency = 250, phase = -45"),
                 R"(--duration 9 --threads 1 --at "5:drive relay 0.5")");
    const QList<qint64> steps = run.spike_steps();
    for (int step = kDelaySteps + 1; step <= 90; ++step) {
      const double sine = std::sin(2 * std::numbers::pi * (0.025 * (step - kDelaySteps) - 0.125));
      const double expected = (0.1 + 0.06 * sine) * (step > 50 ? 0.5 : 1);
      QVERIFY2(std::abs(mean_count(double(steps.count(step)) / kNeurons) - expected) <
                   4.5 * std::sqrt(expected / kNeurons),
               qPrintable(QString::number(step)));
    }
  }

  // The run is longer than the stretch of rates that a GPU holds at once.
  void a_long_list_survives_export_resume_and_the_other_back_end() {
    QStringList times, rates;
    for (int i = 0; i < 1000; ++i) times << QString::number(0.3 * i), rates << QString::number(i * 37 % 500);
    const QString toml =
        relays(20, QString("rate_times = [%1], rate_values = [%2], stop = 230}, {weight = 20, rate_hz = 40, "
                           "amplitude = 60, frequency = 30, phase = 10, start = 3")
                       .arg(times.join(','), rates.join(',')));
    const QString options = R"( --duration 250 --threads 1 --at "90:drive all 2" --at 133:checkpoint)";
    const QTemporaryDir folder;
    const QString file = save(folder.filePath("a.toml"), ("format = 1\n" + toml).toUtf8());
    Run first(file + options);
    QVERIFY(first.report()["spikes"].toInt() > 1500);
    QCOMPARE(Run(file + options + " --backend cuda-emulated").digest(), first.digest());
    QCOMPARE(Run("--backend cuda-emulated --resume " + first.folder()).digest(), first.digest());
    const QString copy =
        save(folder.filePath("b.toml"), spikehelm_program("model export " + file).out.toUtf8());
    QCOMPARE(Run(copy + options).digest(), first.digest());

    save(file, QString("format = 1\n" + toml).replace("phase = 10", "phase = 11").toUtf8());
    QCOMPARE(Run("--resume " + first.folder()).finish().status, 2);
  }

  void bad_rates_are_refused_with_their_cause_data() {
    QTest::addColumn<QString>("input");
    QTest::addColumn<QString>("cause");
    const auto row = [](const char* input, const char* cause) { QTest::newRow(input) << input << cause; };
    row("rate_times = [1, 2], rate_values = [5]", "rate_times has 2 entries and rate_values has 1");
    row("rate_times = [1.01, 1.02], rate_values = [5, 6]", "entry 2 of rate_times is 1.02");
    row("rate_times = [1, 2], rate_values = [5, -6]", "entry 2 of rate_values is -6");
    row("rate_times = [1]", "rate_values");
    row("rate_hz = 5, rate_times = [1], rate_values = [5]", "'rate_hz' cannot be given with rate_times");
    row("rate_hz = 5, start = 3, stop = 2", "stop is 2");
    row("rate_hz = 5, stop = nan", "stop");
    row("rate_hz = 5, frequency = 3", "also needs an amplitude");
    row("rate_hz = 5, amplitude = 3", "frequency");
    row("rate_hz = 5, amplitude = 3, frequency = 6000", "frequency is 6000");
    row("rate_hz = 9e8, amplitude = 9e8, frequency = 1", "rate_hz plus amplitude");
  }

  void bad_rates_are_refused_with_their_cause() {
    QFETCH(QString, input);
    QFETCH(QString, cause);
    const Finished finished = ModelRun(relays(1, input), "--duration 1").run().finish();
    QCOMPARE(finished.status, 2);
    QVERIFY2(finished.err.contains(cause) && finished.err.contains("model.toml"), qPrintable(finished.err));
  }

  // The counts are those of num_synapses_from_conn_probs in NEST's example.
  void the_thalamus_has_the_published_synapses() {
    const Finished exported = spikehelm_program("model export microcircuit --thalamus");
    for (const QString pathway : {"L4E N = 2045393", "L4I N = 315791", "L6E N = 682419", "L6I N = 52636"}) {
      QVERIFY2(exported.out.contains(
                   QString("source = \"TH\"\ntarget = \"%1\"\nrule = \"fixed_total_number\"\n%2\n")
                       .arg(pathway.left(3), pathway.mid(4))),
               qPrintable(pathway));
    }
    QCOMPARE(exported.out.count("source = \"TH\""), 4);
    const QString scaled = spikehelm_program("model export microcircuit --thalamus --scale 0.1").out;
    QVERIFY(scaled.contains("N = 204539\n") && scaled.contains("size = 902\n"));
  }

  void the_thalamus_gives_its_pulse_also_after_a_resume() {
    Run run(
        "microcircuit --thalamus --scale 0.02 --indegree-scale 0.05 --threads 1 --warmup 701.1 --duration 10 "
        "--at 705:checkpoint");
    const QJsonObject report = run.report(), thalamus = population_in(report, "TH");
    QVERIFY(report["thalamus"].toBool());
    QCOMPARE(thalamus["neurons"].toInt(), 902);
    QVERIFY(std::abs(thalamus["rate_hz"].toDouble() - 120) < 4 * std::sqrt(120 / 9.02));
    QVERIFY(population_in(report, "L4E")["rate_hz"].toDouble() > 10);
    QCOMPARE(Run("--resume " + run.folder()).digest(), run.digest());
    QCOMPARE(spikehelm_program("plan --ranks 2 " + run.folder()).status, 0);
  }

  void no_other_model_has_a_thalamus() {
    for (const QString& model : {QString("brunel"), qt_path(source_path("examples/ring.toml"))}) {
      const Finished finished = spikehelm_program("estimate --thalamus " + model);
      QCOMPARE(finished.status, 2);
      QVERIFY(finished.err.contains("--thalamus is only for the model microcircuit"));
    }
  }
};

QTEST_GUILESS_MAIN(InputsTest)
#include "inputs_test.moc"

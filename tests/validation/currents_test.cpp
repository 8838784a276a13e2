// Step, sine and noise currents, against NEST and on every way of running them.
#include <QtTest/QTest>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

QString inline_table(const QJsonObject& values) {
  return QString(QJsonDocument(values).toJson(QJsonDocument::Compact)).replace(':', '=');
}

struct Moments {
  double count = 0, sum = 0, squares = 0;

  void add(double value) {
    ++count;
    sum += value;
    squares += value * value;
  }
  double mean() const { return sum / count; }
  double deviation() const { return std::sqrt(squares / count - mean() * mean()); }
};

}  // namespace

class CurrentsTest : public QObject {
  Q_OBJECT

  QJsonObject nest_ =
      QJsonDocument::fromJson(contents(qt_path(source_path("tests/validation/nest_inputs.json")))).object();

 private slots:
  void steps_and_sines_give_the_spikes_of_nest() {
    QCOMPARE(nest_["shaped"].toArray().size(), 2);
    for (const QJsonValue given : nest_["shaped"].toArray()) {
      ModelRun run(population("cell", 1, "iaf_psc_exp",
                              "record_V_m = [0]\ncurrent = " + inline_table(given["current"].toObject())),
                   QString("--threads 1 --duration %1").arg(nest_["shaped_ms"].toInt()));
      QList<qint64> expected;
      for (const QJsonValue step : given["spike_steps"].toArray()) expected << step.toInteger();
      QVERIFY(expected.size() > 20);
      QCOMPARE(run.spike_steps(), expected);
      const QList<double> potentials = run.potentials();
      for (qsizetype step = 100; const QJsonValue mv : given["V_m_every_10_ms"].toArray()) {
        QVERIFY(std::abs(potentials[step - 1] - mv.toDouble()) < 1e-3);
        step += 100;
      }
    }
  }

  void noise_gives_the_potentials_of_nest() {
    constexpr int kNeurons = 40;
    QString toml, recorded;
    const QJsonArray cases = nest_["noise"].toArray();
    for (int i = 0; i < cases.size(); ++i) {
      toml +=
          population(QString::number(i), kNeurons, "iaf_psc_exp",
                     "params = { V_th = 1000.0 }\ncurrent = " + inline_table(cases[i]["current"].toObject()));
      recorded += QString(" --record-voltage %1:0-%2").arg(i).arg(kNeurons - 1);
    }
    ModelRun run(toml, "--threads 1 --duration 400" + recorded);
    const QStringList rows = run.exported("voltages");
    std::vector<Moments> single(cases.size()), pooled(cases.size());
    for (qsizetype step = 500, first = 0; (first = step * cases.size() * kNeurons) < rows.size(); step += 7) {
      for (qsizetype i = 0; i < cases.size(); ++i) {
        Moments now;
        for (const QString& row : rows.mid(first + i * kNeurons, kNeurons)) {
          now.add(row.section(',', -1).toDouble());
          single[i].add(row.section(',', -1).toDouble());
        }
        pooled[i].add(now.mean());
      }
    }
    // Each case has about 700 independent values, so these bounds are four standard errors.
    QCOMPARE(cases.size(), 3);
    for (int i = 0; i < cases.size(); ++i) {
      const double deviation = cases[i]["std"].toDouble();
      qInfo("%.3f +- %.3f mV, and in NEST %.3f +- %.3f", single[i].mean(), single[i].deviation(),
            cases[i]["mean"].toDouble(), deviation);
      QVERIFY(std::abs(single[i].mean() - cases[i]["mean"].toDouble()) < 0.15 * deviation);
      QVERIFY(std::abs(single[i].deviation() / deviation - 1) < 0.08);
      QVERIFY(pooled[i].deviation() < 2 * deviation / std::sqrt(kNeurons));  // the neurons are independent
    }
  }

  void every_way_of_running_them_gives_the_same_bits() {
    const QString currents = R"(record_V_m = [0, 3, 36]
current = [
  { mean = 300.0, std = 400.0, dt = 0.3, start = 1.0 },
  { std = 900.0, dt = 0.1, neurons = [3, 17, 36], stop = 90.0 },
  { amplitude = 200.0, frequency = 70.0, phase = 10.0, offset = 50.0, start = 110.0 },
  { amplitude_times = [0.0, 55.5, 120.0], amplitude_values = [100.0, 250.0, -30.0], neurons = [0, 36] },
  { amplitude = 20.0 },
]
)";
    const QString toml = population("single", 37, "iaf_psc_exp", currents) +
                         population("double", 37, "iaf_psc_alpha", currents + "params = { tau_m = 30.0 }");
    ModelRun plain(toml, "--threads 1 --duration 150 --at 50.1:checkpoint");
    const QStringList potentials = plain.exported("voltages");
    QVERIFY(plain.run().report()["spikes"].toInt() > 200);
    for (const char* options : {"--simd scalar", R"(--ranks 2 --at "130:rewind 20.2")",
                                R"(--backend cuda-emulated --at "130:rewind 20.2")"}) {
      ModelRun other(toml, QString("--threads 1 --duration 150 ") + options);
      QCOMPARE(other.run().digest(), plain.run().digest());
      QVERIFY2(other.exported("voltages") == potentials, options);
    }
    QCOMPARE(Run("--resume " + plain.run().folder()).digest(), plain.run().digest());

    const QTemporaryDir files;
    const QString path = save(files.filePath("a.toml"), toml.toUtf8());
    const QString again =
        save(files.filePath("b.toml"), spikehelm_program("model export " + path).out.toUtf8());
    QCOMPARE(Run(again + " --duration 150").digest(), plain.run().digest());
    save(path, QString(toml).replace("dt = 0.3", "dt = 0.4").toUtf8());
    QVERIFY(Run(path + " --resume " + plain.run().folder())
                .finish()
                .err.contains("not the one that was checkpointed"));
  }

  void faulty_currents_are_refused() {
    const QTemporaryDir files;
    for (const auto& [current, cause] : std::vector<std::pair<QString, QString>>{
             {"std = -1", "current: std"},
             {"mean = 5", "'std'"},
             {"std = 1, dt = 0.25", "not a multiple of the step"},
             {"std = 1, dt = 0", "line 5: 'dt' must be above 0"},
             {"std = 1, std_mod = 1", "'std_mod' is a parameter of NEST's generators that is not supported"},
             {"std = 1, frequency = 5", "list two currents"},
             {"amplitude = 1, phase = 5", "'frequency'"},
             {"amplitude = 1, frequency = 6000", "current: frequency"},
             {"amplitude_times = [1, 2], amplitude_values = [1]", "each time needs one value"},
             {"amplitude_times = [1.01, 1.09], amplitude_values = [1, 2]", "not in a later step"},
             {"amplitude_times = [1], amplitude_values = [nan]", "amplitude_values"}}) {
      const QString path = save(files.filePath("a.toml"),
                                population("a", 1, "iaf_psc_exp", "current = { " + current + " }").toUtf8());
      const Finished finished = spikehelm_program("model export " + path);
      QVERIFY2(finished.status == 2 && finished.err.contains(cause),
               qPrintable(current + ": " + finished.err));
    }
  }
};

QTEST_GUILESS_MAIN(CurrentsTest)
#include "currents_test.moc"

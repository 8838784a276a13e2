// Cases with no randomness, in which NEST's spikes must come out exactly.
#include <QtTest/QTest>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

QString number(double value) { return QString::number(value, 'g', 17); }

QString parameters(const QJsonObject& params) {
  QString toml = "[population.params]\n";
  for (const QString& key : params.keys()) {
    const QJsonValue value = params[key];
    toml += key + " = " +
            (value.isArray() ? QJsonDocument(value.toArray()).toJson(QJsonDocument::Compact)
                             : number(value.toDouble())) +
            "\n";
  }
  return toml;
}

}  // namespace

class ExactTest : public QObject {
  Q_OBJECT

  QJsonObject nest_ =
      QJsonDocument::fromJson(contents(qt_path(source_path("tests/validation/nest_exact.json")))).object();

 private slots:
  void single_neurons_data() {
    QTest::addColumn<QJsonObject>("given");
    QCOMPARE(nest_["single_neurons"].toArray().size(), 6);
    for (const auto& each : nest_["single_neurons"].toArray()) {
      QTest::newRow(qPrintable(each.toObject()["name"].toString())) << each.toObject();
    }
  }
  void single_neurons() {
    QFETCH(QJsonObject, given);
    QString toml = population("cell", 1, given["neuron"].toString(),
                              "record_V_m = [0]\n" + parameters(given["params"].toObject()));
    QString spikes, table = "source,target,weight,delay\n";
    const QJsonArray inputs = given["inputs"].toArray();
    for (int i = 0; i < inputs.size(); ++i) {
      spikes += QString("[%1, %2],").arg(i).arg(inputs[i][0].toDouble() / 10);
      table += QString("%1,0,%2,%3\n")
                   .arg(i)
                   .arg(number(inputs[i][1].toDouble()))
                   .arg(inputs[i][2].toDouble() / 10);
    }
    if (!inputs.empty()) {
      toml += population("in", inputs.size(), "spike_source", "spikes = [" + spikes + "]") +
              joined("in", "cell", "from_file", "file = 'table.csv'");
    }
    ModelRun run(toml, "--duration 100 --ranks 2", table);
    QList<qint64> expected;
    for (const auto& step : given["spike_steps"].toArray()) expected << step.toInt();
    QCOMPARE(run.spike_steps(), expected);

    const QList<double> potentials = run.potentials();
    const QJsonArray nest = given["V_m"].toArray();
    QCOMPARE(potentials.size(), nest.size());
    double worst = 0;
    for (int i = 0; i < nest.size(); ++i)
      worst = std::max(worst, std::abs(potentials[i] - nest[i].toDouble()));
    qInfo("largest difference: %.2g mV", worst);
    QVERIFY(worst < 1e-3);
  }

  void a_listed_network() {
    const QJsonObject given = nest_["network"].toObject();
    QString table = "source,target,weight,delay\n";
    for (const QJsonValue row : given["connections"].toArray()) {
      table += QString("%1,%2,%3,%4\n")
                   .arg(row[0].toInt())
                   .arg(row[1].toInt())
                   .arg(number(row[2].toDouble()))
                   .arg(row[3].toDouble() / 10);
    }
    std::vector<SeenSpike> expected;
    for (const QJsonValue spike : given["spikes"].toArray())
      expected.emplace_back("net", spike[1].toInt(), spike[0].toInt());
    std::sort(expected.begin(), expected.end());
    QCOMPARE(expected.size(), 400UL);
    const QString toml =
        population("net", 40, given["neuron"].toString(), parameters(given["params"].toObject())) +
        joined("net", "net", "from_file", "file = 'table.csv'");
    for (const char* options :
         {"--threads 1",
          R"(--ranks 3 --placement area --at "77.7:rebalance force" --at "120:memory-level procedural")"}) {
      std::vector<SeenSpike> spikes = ModelRun(toml, QString("--duration 200 ") + options, table).spikes();
      std::sort(spikes.begin(), spikes.end());
      QVERIFY(spikes == expected);
    }
  }

  // After a spike in step 11 with t_ref 2, input due in step 31 is lost and input due in step 32 counts.
  void a_delta_neuron_fires_when_input_is_due_and_ignores_it_while_refractory() {
    const auto fired = [](const QString& times) {
      return ModelRun(population("in", 1, "spike_source", "spikes = [" + times + "]") +
                          population("cell", 1, "iaf_psc_delta") +
                          joined("in", "cell", "one_to_one", "weight = 20\ndelay = 0.1"),
                      "--duration 10")
          .spike_steps();
    };
    QCOMPARE(fired("[0, 1.0], [0, 3.0]"), QList<qint64>({11}));
    QCOMPARE(fired("[0, 1.0], [0, 3.1]"), QList<qint64>({11, 32}));
  }

  void a_step_current_and_a_stimulus_act_from_the_step_after_their_start() {
    const auto trace = [](const QString& rest, const QString& options) {
      return ModelRun(population("cell", 3, "iaf_psc_exp", rest),
                      "--duration 3 --record-voltage cell:1 " + options)
          .potentials();
    };
    const QList<double> stepped =
        trace("current = [{amplitude = 250, start = 1, stop = 2, neurons = [1]}]", "");
    QCOMPARE(stepped[9], -70.0);
    QVERIFY(std::abs(stepped[10] + 70 + 10 * std::expm1(-0.01)) < 1e-4);
    QVERIFY(std::abs(stepped[19] + 70 + 10 * std::expm1(-0.1)) < 1e-4 && stepped[20] < stepped[19]);
    QCOMPARE(trace("", R"(--at "1:stimulate cell current=250 duration=1")"), stepped);
    QCOMPARE(trace("current = [{amplitude = 250, start = 1, stop = 2, neurons = [2]}]", "")[19], -70.0);
  }

  void poisson_input_is_not_due_during_its_first_delay() {
    const QList<double> trace =
        ModelRun(population("cell", 1, "iaf_psc_exp", "poisson = [{rate_hz = 1e6, weight = 1, delay = 1.5}]"),
                 "--duration 3 --record-voltage cell:0")
            .potentials();
    QCOMPARE(trace[15], -70.0);  // step 16, in which the first input is due
    QVERIFY(trace[16] > -70);
  }
};

QTEST_GUILESS_MAIN(ExactTest)
#include "exact_test.moc"

// The spikes that each model gave when it was added. A digest in digests.json may change only with an entry
// in CHANGELOG.md.
#include <QtTest/QTest>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

const QStringList kNeurons = {"iaf_psc_exp", "iaf_psc_alpha", "iaf_psc_delta"};

// A weight that moves the potential by about a third of a millivolt.
double weight_for(const QString& neuron) {
  return neuron == "iaf_psc_delta" ? 0.3 : neuron == "iaf_psc_alpha" ? 20 : 55;
}

QString cells(const QString& neuron, const QString& rest = "") {
  const QString drive =
      QString("poisson = [{rate_hz = 5000, weight = %1, delay = 0.5}]\n").arg(weight_for(neuron));
  return population("cells", 200, neuron, drive + rest) +
         "[population.params]\nV_m = {uniform = {min = -70, max = -56}}\n";
}

QString table_of(double weight) {
  QString table = "source,target,weight,delay\n";
  for (int i = 0; i < 2000; ++i) {
    table += QString("%1,%2,%3,%4\n")
                 .arg(i * 7 % 200)
                 .arg(i * 13 % 199)
                 .arg(weight * (i % 23 - 12) / 7)
                 .arg(0.1 * (1 + i % 31));
  }
  return table;
}

}  // namespace

class ReleasedDigestsTest : public QObject {
  Q_OBJECT

  QJsonObject released_ =
      QJsonDocument::fromJson(contents(qt_path(source_path("tests/released/digests.json")))).object();

  void compare(const QJsonObject& report) {
    QVERIFY(report["spikes"].toInt() > 20);
    const QString name = QString(QTest::currentTestFunction()) + ": " + QTest::currentDataTag();
    QCOMPARE(report["spike_digest"].toString(), released_[name].toString());
  }

  static void add_rows(const QStringList& rows) {
    QTest::addColumn<QString>("words");
    for (const QString& words : rows) QTest::newRow(qPrintable(words)) << words;
  }

 private slots:
  void model_data() {
    add_rows({"cortex --duration 100", "cortex --scale 0.1 --duration 300 --seed 7",
              "cortex --scale 0.1 --indegree-scale 0.01 --duration 100",
              "cortex --scale 0.1 --indegree-scale 10 --duration 100", "microcircuit --duration 30",
              "microcircuit --scale 0.1 --indegree-scale 0.1 --duration 100",
              "microcircuit --scale 0.05 --indegree-scale 0.01 --duration 100",
              "microcircuit --scale 0.01 --indegree-scale 4 --duration 50", "balanced --duration 30",
              "balanced --scale 0.1 --indegree-scale 0.01 --duration 100", "brunel --duration 100",
              "brunel --scale 0.1 --indegree-scale 0.1 --duration 100",
              "balanced --plastic --scale 0.1 --duration 60"});
  }
  void model() {
    QFETCH(QString, words);
    compare(Run(words + " --record none").report());
  }

  void multi_area_data() {
    add_rows({"--scale 0.01 --indegree-scale 0.01", "--scale 0.006 --indegree-scale 0.006 --state metastable",
              "--scale 0.001", "--scale 0.001 --state metastable"});
  }
  void multi_area() {
    QFETCH(QString, words);
    const QString data = qt_path(data_path("multi-area-model"));
    if (!QFile::exists(data)) QSKIP("the multi-area data are absent; set SPIKEHELM_DATA");
    compare(Run("multi-area --duration 60 --record none --data \"" + data + "\" " + words).report());
  }

  void example_data() {
    add_rows({"examples/ring.toml", "examples/two-populations.toml", "tests/fixtures/small.toml",
              "examples/coba.toml", "examples/adex-patterns.toml", "examples/adex-network.toml",
              "examples/competitive-stdp.toml", "examples/wave.toml"});
  }
  void example() {
    QFETCH(QString, words);
    compare(Run('"' + qt_path(source_path(words.toStdString())) + "\" --duration 500").report());
  }

  void rule_data() {
    QTest::addColumn<QString>("neuron");
    QTest::addColumn<QString>("rule");
    for (const QString& neuron : kNeurons) {
      for (const char* rule :
           {"fixed_total_number N=4000",
            "fixed_total_number N=4000 allow_multapses=false allow_autapses=false",
            "fixed_indegree indegree=20",
            "fixed_indegree indegree=20 allow_multapses=false allow_autapses=false",
            "fixed_outdegree outdegree=20",
            "fixed_outdegree outdegree=20 allow_multapses=false allow_autapses=false",
            "pairwise_bernoulli p=0.1", "all_to_all allow_autapses=false", "one_to_one", "from_file"}) {
        QTest::newRow(qPrintable(neuron + " " + rule)) << neuron << rule;
      }
    }
  }
  void rule() {
    QFETCH(QString, neuron);
    QFETCH(QString, rule);
    const double weight = weight_for(neuron);
    QStringList keys = rule.split(' ');
    const QString name = keys.takeFirst();
    keys << (name == "from_file" ? "file = 'table.csv'"
                                 : QString("weight = {normal = {mean = %1, std = %2}}\n"
                                           "delay = {normal = {mean = 1.5, std = 0.7, min = 0.1}}")
                                       .arg(-weight / 4)
                                       .arg(weight));
    compare(ModelRun(cells(neuron) + joined("cells", "cells", name, keys.join('\n')), "--duration 100",
                     table_of(weight))
                .run()
                .report());
  }

  void neuron_data() {
    QTest::addColumn<QString>("toml");
    QTest::addColumn<QString>("options");
    for (const QString& neuron : kNeurons) {
      const double weight = weight_for(neuron);
      const auto row = [&](const char* name, const QString& toml, const QString& options = "") {
        QTest::newRow(qPrintable(neuron + " " + name)) << toml << options;
      };
      const QString inhibition = joined("cells", "cells", "fixed_indegree",
                                        QString("indegree = 20\nweight = {uniform = {min = %1, max = %2}}\n"
                                                "delay = {lognormal = {mean = 0.5, std = 0.3}}")
                                            .arg(-3 * weight)
                                            .arg(weight));
      row("own parameters",
          cells(neuron) +
              "tau_m = {normal = {mean = 12, std = 1, min = 8, max = 16}}\nt_ref = 1.5\n"
              "C_m = {uniform = {min = 200, max = 300}}\nI_e = {lognormal = {mean = 3, std = 0.5}}\n" +
              (neuron == "iaf_psc_delta" ? "" : "tau_syn_in = 5\n") + inhibition);
      row("step currents", cells(neuron,
                                 "current = [{amplitude = 200.3, start = 10, stop = 40.5},"
                                 "{amplitude = -77.7, start = 20, neurons = [0, 5, 199]}]"));
      row("input spikes", cells(neuron) +
                              population("in", 2, "spike_source", "spikes = [[0, 5], [0, 5], [1, 30.04]]") +
                              joined("in", "cells", "all_to_all", QString("weight = %1").arg(10 * weight)));
      row("current stimulus", cells(neuron) + inhibition,
          R"(--at "20.3:stimulate cells current=150.1 duration=30.2")");
      row("Poisson stimulus", cells(neuron) + inhibition,
          QString(R"(--at "20.3:stimulate cells rate=3000 weight=%1 duration=30.2")").arg(-weight));
    }
  }
  void neuron() {
    QFETCH(QString, toml);
    QFETCH(QString, options);
    compare(ModelRun(toml, "--duration 100 " + options).run().report());
  }
};

QTEST_GUILESS_MAIN(ReleasedDigestsTest)
#include "released_digests_test.moc"

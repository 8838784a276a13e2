// The nonlinear neurons against NEST, and what a user sees when one cannot be integrated.
#include <QtTest/QTest>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

QString number(double value) { return QString::number(value, 'g', 17); }

// The same train as in nest_neurons.py.
QString spike_list(uint64_t seed, int one_in, int steps, double dt_ms) {
  QString list;
  for (int step = 1; step < steps; ++step) {
    seed = seed * 48271 % 2147483647;
    if (seed % one_in == 0) list += QString("[0, %1],").arg(step * dt_ms, 0, 'f', 3);
  }
  return "spikes = [" + list + "]";
}

QString toml_of(const QJsonObject& given, const QString& name, int duration_ms) {
  QString rest, toml;
  if (const double pa = given["current"].toDouble(); pa != 0)
    rest = QString("current = [{ amplitude = %1, start = 200, stop = 800 }]\n").arg(pa);
  const QJsonObject params = given["params"].toObject();
  for (const QString& key : params.keys()) {
    if (key == "gsl_error_tol") continue;
    const QJsonValue value = params[key];
    rest += QString("params.%1 = %2\n")
                .arg(key, value.isBool() ? value.toVariant().toString() : number(value.toDouble()));
  }
  const double dt_ms = given["dt"].toDouble();
  int seed = given["seed"].toInt();
  for (const QJsonValue train : given["trains"].toArray()) {
    const QString source = QString("train %1").arg(seed);
    toml += population(source, 1, "spike_source",
                       spike_list(seed++, train[1].toInt(), qRound(duration_ms / dt_ms), dt_ms));
    toml += joined(source, name, "all_to_all", "weight = " + number(train[0].toDouble()));
  }
  return toml + population(name, 1, given["neuron"].toString(), rest);
}

// Its neurons fire steadily, beside a population whose neuron 21 is given `odd` in place of `usual`.
QString with_odd_neuron(const QString& neuron, const QString& parameter, double usual, double odd,
                        const QString& rest) {
  QStringList values(40, number(usual));
  values[21] = number(odd);
  return population("steady", 100, "iaf_psc_exp", "params.I_e = 5000") +
         population(
             "cells", 40, neuron,
             QString("record_V_m = [21]\nparams.%1 = [%2]\n%3").arg(parameter, values.join(','), rest));
}

}  // namespace

class NeuronsTest : public QObject {
  Q_OBJECT

  QJsonObject nest_ =
      QJsonDocument::fromJson(contents(qt_path(source_path("tests/validation/nest_neurons.json")))).object();

 private slots:
  void each_spike_is_within_one_step_of_nests() {
    const int duration_ms = nest_["duration_ms"].toInt();
    const QJsonArray cases = nest_["cases"].toArray();
    QMap<double, QString> models;  // by step
    for (int i = 0; i < cases.size(); ++i)
      models[cases[i]["dt"].toDouble()] +=
          toml_of(cases[i].toObject(), QString("case %1").arg(i), duration_ms);
    QMap<QString, QList<int>> found;
    for (const double dt_ms : models.keys()) {
      ModelRun run(QString("dt_ms = %1\n%2").arg(dt_ms).arg(models[dt_ms]),
                   QString("--threads 1 --duration %1").arg(duration_ms));
      for (const QString& row : run.exported("csv"))
        found[row.section(',', 0, 0)] << qRound(row.section(',', -1).toDouble() / dt_ms);
    }
    QStringList differing;
    qsizetype spikes = 0, moved = 0;
    for (int i = 0; i < cases.size(); ++i) {
      const QJsonArray expected = cases[i]["steps"].toArray();
      const QList<int> ours = found[QString("case %1").arg(i)];
      const int allowed = cases[i]["neuron"] == "izhikevich" ? 0 : 1;
      bool agrees = !ours.empty() && ours.size() == expected.size();
      for (int k = 0; agrees && k < ours.size(); ++k) {
        agrees = std::abs(ours[k] - expected[k].toInt()) <= allowed;
        moved += ours[k] != expected[k].toInt() ? 1 : 0;
      }
      spikes += expected.size();
      if (!agrees) differing << cases[i]["neuron"].toString() + ": " + cases[i]["name"].toString();
    }
    qInfo("%lld cases with %lld spikes, of which %lld are a step off", cases.size(), spikes, moved);
    QVERIFY(cases.size() > 90);
    QCOMPARE(differing.join("; "), "");
  }

  void a_fault_ends_the_run_with_the_results_before_it_data() {
    QTest::addColumn<QString>("toml");
    QTest::addColumn<QString>("cause");
    const QString pulse = "current = [{ amplitude = %1, start = 30, neurons = [21] }]";
    QTest::newRow("potential") << with_odd_neuron("aeif_cond_exp", "I_e", 0, 0, pulse.arg(-1e5))
                               << "(aeif_cond_exp) has run away";
    QTest::newRow("twice") << with_odd_neuron("aeif_cond_alpha", "I_e", 0, 0, pulse.arg(1e6))
                           << "(aeif_cond_alpha) would fire twice";
    QTest::newRow("recovery") << with_odd_neuron("izhikevich", "a", 0.02, 20.5, "")
                              << "(izhikevich) has run away";
    QTest::newRow("stiff") << with_odd_neuron("iaf_cond_exp", "C_m", 250, 1, "params.V_th = 1") +
                                  population("in", 1, "spike_source", "spikes = [[0, 30.0]]") +
                                  joined("in", "cells", "all_to_all", "weight = -1e6")
                           << "(iaf_cond_exp) is too stiff";
  }
  void a_fault_ends_the_run_with_the_results_before_it() {
    QFETCH(const QString, toml);
    QFETCH(const QString, cause);
    const QTemporaryDir files;
    const QString model = save(files.filePath("m.toml"), toml.toUtf8());
    QJsonObject first;
    for (const char* options :
         {"--threads 2", "--backend cuda-emulated", "--ranks 3 --checkpoint-every 70"}) {
      Run run(model + " --duration 200 " + options);
      const Finished finished = run.finish();
      QCOMPARE(finished.status, 1);
      QVERIFY2(finished.err.contains("ms, neuron 21 of 'cells' " + cause), qPrintable(finished.err));
      const QJsonObject report = QJsonDocument::fromJson(contents(run.file("report.json"))).object();
      QCOMPARE(report["ended_by"].toString(), "fault");
      QVERIFY(finished.err.contains(report["fault"].toString()));
      const Finished voltages = spikehelm_program("export " + run.folder() + " --format voltages");
      QCOMPARE(voltages.out.count('\n') - 1, qRound(report["duration_ms"].toDouble() * 10));
      QVERIFY(!voltages.out.contains("nan") && !voltages.out.contains("inf"));
      QCOMPARE(spikehelm_program("export " + run.folder() + " --format csv").out.count('\n') - 1,
               report["spikes"].toInt());
      if (first.isEmpty()) first = report;
      for (const char* key : {"fault", "duration_ms", "spike_digest"}) QCOMPARE(report[key], first[key]);
    }
    QVERIFY(first["spikes"].toInt() > 100);
    QCOMPARE(Run(model + " --duration " + number(first["duration_ms"].toDouble())).digest(),
             first["spike_digest"].toString());
  }

  void parameters_that_do_not_fit_together_are_refused() {
    const QTemporaryDir files;
    for (const auto& [neuron, rest, options, message] : std::initializer_list<std::array<const char*, 4>>{
             {"aeif_cond_exp", "params.V_peak = -55", "",
              "line 5: population 'A': V_peak must not be below V_th"},
             {"aeif_cond_exp", "params.Delta_T = [2, 0.01]", "", "from V_th to V_peak (neuron 1)"},
             {"aeif_cond_alpha", "params.V_th = { normal = { mean = -50, std = 10 } }", "",
              "that can be drawn"},
             {"aeif_cond_exp", "params.gsl_error_tol = 1e-8", "", "has no gsl_error_tol"},
             {"iaf_cond_exp", "params.g_in = -1", "", "g_in is -1"},
             {"izhikevich", "params.consistent_integration = 0.5", "", "must be true (1) or false (0)"},
             {"izhikevich", "params.consistent_integration = [true, 'no']", "", "true or false"},
             {"aeif_cond_exp", "", "--at \"1:set A V_th=5\"", "V_peak must not be below V_th"}}) {
      Run run(save(files.filePath("m.toml"), population("A", 2, neuron, rest).toUtf8()) + " --duration 2 " +
              options);
      const Finished finished = run.finish();
      QVERIFY2(finished.err.contains(message), qPrintable(finished.err));
      if (*options == 0) QCOMPARE(finished.status, 2);
    }
  }
};

QTEST_GUILESS_MAIN(NeuronsTest)
#include "neurons_test.moc"

// Times off the grid, fine steps, tails and small weights. The right values are NEST's, or closed forms.
#include <QtTest/QTest>
#include <numbers>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

using Times = QList<double>;

QString number(double value) { return QString::number(value, 'g', QLocale::FloatingPointShortest); }

QString case_text(const std::string& name) { return contents(qt_path(source_path("tests/cases/" + name))); }

// Spike times by neuron.
QMap<int, Times> times_of(const QString& toml, const QString& options = "", const QString& table = "") {
  QMap<int, Times> times;
  for (const QString& row : ModelRun(toml, options, table).exported("csv"))
    times[row.section(',', -2, -2).toInt()] << row.section(',', -1).toDouble();
  return times;
}

// Potentials by neuron, from step 1.
QMap<int, Times> potentials_of(const QString& toml, const QString& options = "") {
  QMap<int, Times> traces;
  for (const QString& row : ModelRun(toml, options).exported("voltages"))
    traces[row.section(',', 1, 1).toInt()] << row.section(',', -1).toDouble();
  return traces;
}

QString one_spike(int sources = 1) {
  QString spikes;
  for (int i = 0; i < sources; ++i) spikes += QString("[%1, 1],").arg(i);
  return population("in", sources, "spike_source", "spikes = [" + spikes + "]");
}

double share_above(double score) { return std::erfc(score / std::numbers::sqrt2) / 2; }

}  // namespace

class PrecisionTest : public QObject {
  Q_OBJECT

  QJsonObject nest_ =
      QJsonDocument::fromJson(contents(qt_path(source_path("tests/validation/nest_fine.json")))).object();

  void add_rows(const char* part, int count) {
    QTest::addColumn<QJsonObject>("given");
    QCOMPARE(nest_[part].toArray().size(), count);
    for (const QJsonValue each : nest_[part].toArray())
      QTest::addRow("%s %g", qPrintable(each["neuron"].toString("step")), each["dt_ms"].toDouble())
          << each.toObject();
  }

 private slots:
  void refractory_periods_round_up() {
    const QMap<int, Times> times = times_of(case_text("refractory-off-grid/model.toml"));
    QCOMPARE(QList({times[0].size(), times[1].size(), times[2].size()}), QList<qsizetype>({143, 125, 166}));
    QCOMPARE(times_of(case_text("refractory-off-grid/default-step.toml"))[0].size(), 158);
  }

  void the_times_of_a_current_round_up_also_in_a_command() {
    const QMap<int, Times> traces = potentials_of(case_text("current-off-grid/model.toml"));
    QVERIFY(std::abs(std::ranges::max(traces[0]) + 68.806) < 1e-3);
    QVERIFY(std::abs(std::ranges::max(traces[1]) + 68.858) < 1e-3);
    const QString cell = population("cell", 1, "iaf_psc_exp", "record_V_m = [0]");
    QCOMPARE(potentials_of(cell, R"(--duration 4.91 --at "1:stimulate cell current=3000 duration=0.04")")[0],
             traces[0]);
    QCOMPARE(potentials_of(cell, R"(--duration 5 --at "1.04:stimulate cell current=300 duration=1")")[0],
             traces[1]);
  }

  // Three cells for each time: one fires whenever it is not refractory, and two when their input arrives.
  void every_time_lands_where_it_does_in_nest_data() { add_rows("grids", 5); }
  void every_time_lands_where_it_does_in_nest() {
    QFETCH(QJsonObject, given);
    const double dt = given["dt_ms"].toDouble();
    const QJsonArray times = given["times"].toArray();
    const int count = static_cast<int>(times.size());
    QString refractory, currents, steady, table = "source,target,weight,delay\n";
    for (int i = 0; i < count; ++i) {
      const QString ms = number(times[i]["ms"].toDouble());
      refractory += ms + "," + number(1000 * dt) + "," + number(1000 * dt) + ",";
      steady += "1e9,0,0,";
      currents += QString("{amplitude = 1e9, start = %1, neurons = [%2]},").arg(ms).arg(3 * i + 1);
      table += QString("0,%1,100,%2\n").arg(3 * i + 2).arg(ms);
    }
    const QMap<int, Times> fired =
        times_of("dt_ms = " + number(dt) + "\n" + one_spike() +
                     population("cells", 3 * count, "iaf_psc_delta",
                                "current = [" + currents + "]\n[population.params]\nI_e = [" + steady +
                                    "]\nt_ref = [" + refractory + "]") +
                     joined("in", "cells", "from_file", "file = 'table.csv'"),
                 "--duration " + number(200 * dt), table);
    for (int i = 0; i < count; ++i) {
      QCOMPARE(qRound((fired[3 * i].at(1) - fired[3 * i].at(0)) / dt) - 1, times[i]["t_ref"].toInt());
      QCOMPARE(qRound(fired[3 * i + 1].at(0) / dt) - 1, times[i]["current"].toInt());
      QCOMPARE(qRound((fired[3 * i + 2].at(0) - 1) / dt), times[i]["delay"].toInt());
    }
  }

  void a_fine_step_loses_no_increment() {
    const QMap<int, Times> times = times_of(case_text("fine-step-stall/model.toml"), "--threads 1");
    QCOMPARE(times[0], Times({320.927, 643.854, 966.781}));
    QCOMPARE(times[1], Times({258.651, 519.302, 779.953}));
  }

  void neurons_at_a_fine_step_fire_when_nests_do_data() { add_rows("neurons", 6); }
  void neurons_at_a_fine_step_fire_when_nests_do() {
    QFETCH(QJsonObject, given);
    const double dt = given["dt_ms"].toDouble();
    const QJsonObject params = given["params"].toObject(), current = given["current"].toObject();
    QString cell = QString("current = [{amplitude = %1, start = %2}]\n[population.params]\n")
                       .arg(number(current["amplitude"].toDouble()), number(current["start"].toDouble()));
    for (const QString& key : params.keys()) cell += key + " = " + number(params[key].toDouble()) + "\n";
    QString spikes, table = "source,target,weight,delay\n";
    const QJsonArray inputs = given["inputs"].toArray();
    for (int i = 0; i < inputs.size(); ++i) {
      spikes += QString("[%1, %2],").arg(i).arg(number(inputs[i][0].toDouble()));
      table += QString("%1,0,%2,1\n").arg(i).arg(number(inputs[i][1].toDouble()));
    }
    const QString toml = "dt_ms = " + number(dt) + "\n" +
                         population("cell", 1, given["neuron"].toString(), cell) +
                         population("in", inputs.size(), "spike_source", "spikes = [" + spikes + "]") +
                         joined("in", "cell", "from_file", "file = 'table.csv'");
    QJsonArray steps;
    for (const double ms : times_of(toml, "--duration 2000 --threads 1", table).value(0))
      steps << qRound(ms / dt);
    QCOMPARE(steps, given["spike_steps"].toArray());
  }

  // 375 pA would just reach the threshold, so the potential crosses it at 10 ln(I / (I - 375)) ms.
  void a_current_just_above_threshold_fires_at_the_default_step() {
    const Times expected = {std::ceil(100 * std::log(375.0005 / 0.0005)) / 10};
    QCOMPARE(times_of(population("cell", 1, "iaf_psc_exp", "[population.params]\nI_e = 375.0005"),
                      "--duration 200")[0],
             expected);
    QCOMPARE(times_of(population("cell", 1, "iaf_psc_exp", "current = [{amplitude = 375.0005}]"),
                      "--duration 200")[0],
             expected);
  }

  // Each cell has one synapse, and fires if that is in the tail.
  void a_tail_that_fires_cells_is_kept_data() {
    QTest::addColumn<QString>("toml");
    QTest::addColumn<double>("share");
    const auto row = [](const QString& neuron, const QString& params, const QString& weight, double share) {
      QTest::newRow(qPrintable(weight))
          << "duration_ms = 15\n" + one_spike() +
                 population("cells", 100'000, neuron, "[population.params]\n" + params) +
                 joined("in", "cells", "all_to_all", "weight = " + weight)
          << share;
    };
    QTest::newRow("case") << case_text("lognormal-tail/model.toml") << share_above(std::log(15) + 0.5);
    row("iaf_psc_delta", "", "{normal = {mean = 14, std = 0.32}}", share_above(1 / 0.32));
    row("iaf_psc_delta", "", "{uniform = {min = 0, max = 15.015}}", 0.015 / 15.015);
    row("iaf_psc_delta", "", "{normal = {mean = -9, std = 2}}\nweight_scale = -1", share_above(3));
    row("iaf_psc_delta", "I_e = 350\nV_m = -56", "{normal = {mean = 0.4, std = 0.2}}", share_above(3));
    // With equal time constants the potential peaks at w tau / (e C).
    row("iaf_psc_exp", "tau_syn_ex = 10", "{lognormal = {mean = 6, std = 0.3}}",
        share_above((std::log(15 * 25 * std::numbers::e) - 6) / 0.3));
  }
  void a_tail_that_fires_cells_is_kept() {
    QFETCH(QString, toml);
    QFETCH(double, share);
    const double expected = share * 100'000, fired = static_cast<double>(times_of(toml).size());
    QVERIFY2(std::abs(fired - expected) < 4 * std::sqrt(expected),
             qPrintable(QString("%1, not %2").arg(fired).arg(expected)));
  }

  void small_weights_count_beside_a_large_one() {
    QString toml = case_text("small-weights/model.toml").replace("in.csv", "table.csv");
    const QString input = case_text("small-weights/in.csv");
    QCOMPARE(times_of(toml, "", input)[0], Times({11}));
    QCOMPARE(times_of(toml.replace("0.02", "{uniform = {min = 0.015, max = 0.025}}"), "", input)[0],
             Times({11}));
  }

  // A thousand small weights add up to just below or just above the threshold, beside a silent large one.
  void small_listed_weights_add_up_exactly() {
    QString table = "source,target,weight\n1000,0,1e9\n1000,1,-1e9\n";
    for (int i = 0; i < 1000; ++i) table += QString("%1,0,0.0149999\n%1,1,0.0150001\n").arg(i);
    const QString toml = one_spike(1000).replace("size = 1000", "size = 1001") +
                         population("cells", 2, "iaf_psc_delta") +
                         joined("in", "cells", "from_file", "file = 'table.csv'");
    for (const char* options : {"--ranks 2", "--backend cuda-emulated"})
      QCOMPARE(times_of(toml, QString("--duration 5 ") + options, table), (QMap<int, Times>{{1, {2}}}));
  }

  void weights_too_far_apart_for_any_sum_are_refused() {
    ModelRun refused(one_spike() + population("cells", 10, "iaf_psc_delta") +
                         joined("in", "cells", "all_to_all", "weight = {lognormal = {mean = -5, std = 6}}"),
                     "--duration 5 --ranks 2");
    const Finished finished = refused.run().finish();
    QVERIFY2(finished.err.contains("projection 1 from 'in' to 'cells': its weights are too small"),
             qPrintable(finished.err));
    QCOMPARE(finished.status, 2);
  }
};

QTEST_GUILESS_MAIN(PrecisionTest)
#include "precision_test.moc"

// Imbalances planted in real runs: their diagnosis, and their repair.
#include <QRegularExpression>
#include <QtTest/QTest>

#include "engine/protocol/recording.h"
#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

// Two areas of 8,000 neurons that are quiet until they are stimulated. With `--placement area` each has a
// rank.
QString two_areas() {
  QString toml;
  for (const QString area : {"West", "East"}) {
    toml +=
        population(area, 8000, "iaf_psc_exp", "params = { V_m = { uniform = { min = -70, max = -56 } } }");
    toml += joined(area, area, "fixed_total_number", "N = 8000000\nweight = 0.01\ndelay = 0.2");
  }
  return toml + joined("West", "East", "fixed_total_number", "N = 100\nweight = 0.01\ndelay = 0.2") +
         joined("East", "West", "fixed_total_number", "N = 100\nweight = 0.01\ndelay = 0.2");
}

const QString kHotWest = "0:stimulate West current=900 duration=9000";

QJsonObject report_of(const QStringList& script, const QString& options) {
  QString words = "--backend cpu --ranks 2 --threads 1 --placement area --record none " + options;
  for (const QString& entry : script) words += " --at \"" + entry + '"';
  return ModelRun(two_areas(), words).run().report();
}

QList<QJsonObject> outcomes(const QJsonObject& report, const QString& beginning) {
  QList<QJsonObject> found;
  for (const QJsonValue entry : report["commands"].toArray()) {
    if (entry["command"].toString().startsWith(beginning)) found << entry.toObject();
  }
  return found;
}

QByteArray shown(const QJsonObject& json) { return QJsonDocument(json).toJson(QJsonDocument::Compact); }

}  // namespace

class BalancingTest : public QObject {
  Q_OBJECT

 private slots:
  void the_diagnosis_names_a_hot_area() {
    const QJsonObject found =
        outcomes(report_of({kHotWest, "299:diagnose"}, "--duration 300"), "diagnose")[0];
    QVERIFY2(found["cause"] == "hot-area", shown(found));
    QVERIFY(found["diagnosis"].toString().startsWith("Rank 0") &&
            found["diagnosis"].toString().contains("West"));
    QVERIFY(found["rebalancing_helps"].toBool());
    QVERIFY(found["cost_sources"]["counts"]["event_s"].toDouble() > 0);
    QVERIFY(found["cost_sources"]["timer"]["overhead"].toDouble() > 0);
  }

  void the_diagnosis_names_a_slow_rank_and_a_rebalance_spares_it() {
    const QJsonObject report = report_of({kHotWest, "0:stimulate East current=900 duration=9000",
                                          "0:slow-rank 1 5", "200:diagnose", "200:rebalance"},
                                         "--duration 300");
    const QJsonObject found = outcomes(report, "diagnose")[0];
    QVERIFY2(found["cause"] == "slow-rank", shown(found));
    QVERIFY(found["diagnosis"].toString().startsWith("Rank 1") && found["rebalancing_helps"].toBool());
    const QJsonArray ranks = report["by_rank"].toArray();
    QVERIFY(ranks[0]["synapse_bytes"].toDouble() > 2 * ranks[1]["synapse_bytes"].toDouble());
  }

  // Otherwise a rank with many small tiles passes for a slow one, and gets too many of them in a move.
  void a_small_tile_costs_more_than_its_neurons() {
    const QString toml =
        population("Small", 16, "iaf_psc_exp", "") + population("Large", 1024, "iaf_psc_exp", "");
    const QJsonObject report =
        ModelRun(toml, "--backend cpu --ranks 1 --threads 1 --duration 100 --at 99:diagnose").run().report();
    const QJsonArray areas = outcomes(report, "diagnose")[0]["all_areas"].toArray();
    // The tiles share one measured time by their counts, so the ratio does not depend on the machine.
    QVERIFY(areas[1]["cost_s"].toDouble() / 16 > 1.5 * areas[0]["cost_s"].toDouble() / 1024);
  }

  // Each area fires a volley every 4 ms, in turn.
  void the_diagnosis_names_an_alternating_straggler_and_auto_leaves_it() {
    QStringList script;
    for (int ms = 0; ms < 300; ms += 2)
      script
          << QString("%1:stimulate %2 current=90000 duration=0.1").arg(ms).arg(ms % 4 == 0 ? "West" : "East");
    const QJsonObject report = report_of(script << "299:diagnose", "--duration 300 --balance auto");
    const QJsonObject found = outcomes(report, "diagnose")[0];
    QVERIFY2(found["cause"] == "alternating", shown(found));
    QVERIFY(!found["rebalancing_helps"].toBool() && found["diagnosis"].toString().contains("cannot help"));
    QCOMPARE(outcomes(report, "rebalance").size(), 0);
  }

  void each_strategy_previews_moves_and_undoes_with_one_digest() {
    const QString digest = report_of({kHotWest}, "--duration 300")["spike_digest"].toString();
    for (const QString strategy : {"knapsack", "sfc", "graph"}) {
      const QJsonObject report =
          report_of({kHotWest, "0:rebalance undo", strategy == "sfc" ? "0:cost counts" : "0:cost timer",
                     "100:rebalance " + strategy + " preview", "100:rebalance " + strategy, "101:status",
                     "250:rebalance undo"},
                    "--duration 300");
      QCOMPARE(report["spike_digest"].toString(), digest);
      const QList<QJsonObject> steps = outcomes(report, "rebalance");
      QCOMPARE(steps.size(), 4);
      const QJsonObject &nothing = steps[0], &preview = steps[1], &move = steps[2], &undo = steps[3];
      QVERIFY(nothing["reason"].toString().contains("nothing to undo"));
      QCOMPARE(preview["tiles_moved"].toInt(-1), 0);
      QVERIFY2(preview["tiles_to_move"].toInt() > 0 && preview["bytes_to_move"].toDouble() > 1e6,
               shown(preview));
      QVERIFY(preview["speedup_ceiling"].toDouble() > 1.1 && preview["break_even_s"].toDouble() > 0);
      QCOMPARE(move["tiles_moved"], preview["tiles_to_move"]);
      QVERIFY2(move["efficiency_measured"].toDouble() > move["efficiency_before"].toDouble(), shown(move));
      QVERIFY(move["speedup_measured"].toDouble() > 0);
      QCOMPARE(undo["tiles_moved"], move["tiles_moved"]);
    }
  }

  void a_speedup_is_measured_only_at_equal_work_data() {
    QTest::addColumn<QStringList>("script");
    const QString brief = "0:stimulate West current=900 duration=200";
    QTest::newRow("the stimulus ends") << QStringList{brief, "200:rebalance force"};
    QTest::newRow("it goes elsewhere")
        << QStringList{brief, "200:rebalance force", "200:stimulate East current=900 duration=9000"};
    QTest::newRow("a rank was slowed until then")
        << QStringList{kHotWest, "0:slow-rank 0 4", "200:slow-rank 0 1", "200:rebalance force"};
  }

  void a_speedup_is_measured_only_at_equal_work() {
    QFETCH(QStringList, script);
    // A scripted command waits for the move, so that steps follow it however long it takes to build.
    const QJsonObject move = outcomes(report_of(script << "201:status", "--duration 320"), "rebalance")[0];
    QVERIFY2(move["speedup_measured"].isNull() && !move["speedup_unmeasured"].toString().isEmpty(),
             shown(move));
    QVERIFY(move["efficiency_measured"].toDouble() > 0);
  }

  void a_moving_hot_spot_lowers_the_balance_of_the_whole_run() {
    ModelRun model(two_areas(),
                   "--backend cpu --ranks 2 --threads 1 --placement area --record none --duration 400 "
                   "--at \"0:stimulate West current=900 duration=200\" "
                   "--at \"200:stimulate East current=900 duration=200\"");
    const double reported = model.run().report()["load_balance"].toDouble();
    double mean_s = 0, busiest_s = 0;
    spikehelm::RecordingReader recording(model.run().file("telemetry.rec").toStdString());
    while (const auto frame = recording.next()) {
      mean_s += (frame->ranks[0].useful_s() + frame->ranks[1].useful_s()) / 2;
      busiest_s += std::max(frame->ranks[0].useful_s(), frame->ranks[1].useful_s());
    }
    QCOMPARE(reported, mean_s / busiest_s);
  }

  void all_answers_of_one_step_give_one_balance() {
    const QJsonObject report = report_of({"100:stimulate West current=900 duration=900", "150:status",
                                          "150:diagnose", "150:rebalance preview"},
                                         "--duration 151");
    const double diagnosed = outcomes(report, "diagnose")[0]["load_balance"].toDouble();
    QCOMPARE(outcomes(report, "status")[0]["load_balance"].toDouble(), diagnosed);
    QCOMPARE(outcomes(report, "rebalance")[0]["efficiency_before"].toDouble(), diagnosed);
  }

  void the_manuals_example_heats_one_part_of_the_cortex() {
    const QString manual = contents(qt_path(source_path("docs/balancing.md")));
    const QString stimulus = QRegularExpression("stimulate V1 .*").match(manual).captured();
    const QJsonObject report =
        Run("cortex --backend cpu --ranks 4 --threads 1 --placement area --record none "
            "--warmup 200 --duration 200 --at \"0:" +
            stimulus + '"')
            .report();
    QList<double> events;
    for (const QJsonValue rank : report["by_rank"].toArray()) events << rank["events"].toDouble();
    std::sort(events.rbegin(), events.rend());
    QVERIFY2(events[0] > 3 * events[1], qPrintable(QDebug::toString(events)));
  }

  void auto_repairs_a_hot_spot() {
    const QJsonObject report = report_of({kHotWest, "1499:diagnose"}, "--duration 1500 --balance auto");
    const QList<QJsonObject> moves = outcomes(report, "rebalance");
    QVERIFY(!moves.isEmpty());
    QCOMPARE(moves[0]["origin"].toString(), "auto");
    QVERIFY(outcomes(report, "diagnose")[0]["load_balance"].toDouble(1) >
            moves[0]["efficiency_before"].toDouble());
  }

  void what_cannot_be_done_is_refused() {
    const QJsonArray answers =
        report_of({"0:slow-rank 2 2", "0:cost cupti", "0:cost device-clock"}, "--duration 1")["commands"]
            .toArray();
    QVERIFY(answers[0]["reason"].toString().contains("no rank 2"));
    QVERIFY(answers[1]["reason"].toString().contains("cupti"));
    QVERIFY(answers[2]["reason"].toString().contains("device-clock"));
    QCOMPARE(Run("cortex --ranks 2 --place V1=2").finish().status, 2);
    QVERIFY(Run("cortex --place V0=0").finish().err.contains("V0"));
  }

  void plan_splits_tiles_where_whole_ones_would_cap_the_balance() {
    Run run("microcircuit --indegree-scale 0.01 --backend cpu --duration 20 --record none");
    run.report();
    const auto efficiency = [&](const QString& options) {
      const QJsonObject result =
          spikehelm_program("plan " + run.folder() + " --ranks 48 --json" + options).json();
      return result["plans"][0]["placements"]["knapsack"]["efficiency"].toDouble();
    };
    QVERIFY(efficiency(" --largest-tile 4096") < 0.87);  // there are fewer tiles than ranks
    QVERIFY(efficiency("") > efficiency(" --largest-tile 4096"));
  }

  void plan_models_other_rank_counts_and_its_traffic_matches_the_recording() {
    Run run("cortex --backend cpu --ranks 3 --duration 200 --record none");
    run.report();
    const QJsonObject result = spikehelm_program("plan " + run.folder() + " --ranks 4,64 --json").json();
    QVERIFY(result["modelled"].toBool());
    QVERIFY2(std::abs(result["modelled_over_recorded_traffic"].toDouble() - 1) < 0.1, shown(result));
    const QJsonValue plans = result["plans"][1]["placements"];
    QVERIFY(plans["knapsack"]["efficiency"].toDouble() > plans["area"]["efficiency"].toDouble());
    QVERIFY(spikehelm_program("plan " + run.folder()).out.startsWith("Modelled"));
    QCOMPARE(spikehelm_program("plan " + run.folder() + " --ranks 4,,0").status, 2);
  }
};

QTEST_GUILESS_MAIN(BalancingTest)
#include "balancing_test.moc"

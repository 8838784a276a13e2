// Runs SONATA networks, and compares their results with those of NEST 3.10.0 and BMTK 1.2.0.
#include <cmath>
#include <map>
#include <set>

#include "tests/model/refusal.h"
#include "tests/support/program.h"

using namespace spikehelm::test;

namespace {

QString quoted_path(const QString& path) { return '"' + path + '"'; }
QString case_path(const QString& name) { return qt_path(source_path("tests/sonata/cases")) + '/' + name; }

// The rows of a finished run's export, without the header.
QStringList exported(const Run& run, const QString& format) {
  const Finished finished = spikehelm_program("export " + quoted_path(run.folder()) + " --format " + format);
  if (finished.status != 0) throw std::runtime_error(finished.err.toStdString());
  return finished.out.split('\n', Qt::SkipEmptyParts).mid(1);
}

QStringList results_of(const QString& model, const QString& format = "csv") {
  Run run(quoted_path(model) + " --threads 1");
  run.report();
  return exported(run, format);
}

}  // namespace

class SonataRunsTest : public QObject {
  Q_OBJECT

 private slots:
  void small_networks_give_bmtks_spikes_data() {
    QTest::addColumn<QString>("spikes");
    QTest::newRow("precedence") << "v1,0,15";
    QTest::newRow("wmax") << "a,0,3";
    QTest::newRow("unused-node-sets-file") << "a,0,4.8";
    QTest::newRow("ids") << "v1,39,5.9 v1,39,12.7 v1,39,19.5 v1,39,26.3 v1,39,33.1 v1,39,39.9";
  }

  void small_networks_give_bmtks_spikes() {
    QFETCH(const QString, spikes);
    QCOMPARE(results_of(case_path(QTest::currentDataTag()) + "/config.json").join(' '), spikes);
  }

  void a_missing_weight_is_refused() {
    const Finished finished = Run(quoted_path(case_path("noweight/config.json"))).finish();
    QCOMPARE(finished.status, 2);
    VERIFY_CONTAINS(finished.err, "e.csv: line 2: there is no syn_weight, but there is 'syn_weights'");
  }

  void a_clamp_acts_in_bmtks_steps() {
    const QStringList rows = results_of(case_path("precedence/clamp.json"), "voltages");
    const std::map<QString, double> bmtk = {{"1.1", -70},     {"1.2", -69.960}, {"1.4", -69.882},
                                            {"1.5", -69.883}, {"2.1", -69.890}, {"2.2", -69.911},
                                            {"2.3", -69.932}, {"2.4", -69.932}};
    for (const auto& [ms, potential] : bmtk) {
      const QString row = rows.filter("v1,0," + ms + ',').value(0);
      QVERIFY2(std::abs(row.section(',', 3).toDouble() - potential) < 0.0006, qPrintable(ms + ": " + row));
    }
  }

  void an_exported_network_keeps_its_ids() {
    const QTemporaryDir folder;
    const QString config = case_path("ids/config.json"), file = folder.filePath("m.toml");
    QCOMPARE(spikehelm_program("model export " + quoted_path(config) + " --out " + quoted_path(file)).status,
             0);
    VERIFY_CONTAINS(QString(contents(file)), "node_population = \"v1\"");
    QCOMPARE(results_of(file), results_of(config));
  }

  void public_networks_spike_in_nests_steps_data() {
    QTest::addColumn<QString>("config");
    QTest::addColumn<int>("synapses");
    QTest::newRow("300_pointneurons") << "sonata/examples/300_pointneurons/config.json" << 48'432;
    QTest::newRow("point_120cells") << "bmtk/examples/point_120cells/config.simulation.json" << 2'661;
  }

  void public_networks_spike_in_nests_steps() {
    QFETCH(const QString, config);
    QFETCH(const int, synapses);
    const auto path = data_path(config.toStdString());
    if (!std::filesystem::exists(path)) QSKIP("the public network is absent; see CONTRIBUTING.md");
    const QJsonObject nest =
        QJsonDocument::fromJson(contents(case_path(QTest::currentDataTag() + QString("_nest.json"))))
            .object();
    Run run(quoted_path(qt_path(path)) + " --threads 1");
    QCOMPARE(run.report()["synapses"].toInt(), synapses);

    std::set<std::pair<qint64, qint64>> ours;  // step and node id
    for (const QString& row : exported(run, "csv"))
      ours.emplace(qRound64(row.section(',', 2).toDouble() / nest["dt_ms"].toDouble()),
                   row.section(',', 1, 1).toLongLong());
    const QJsonArray spikes = nest["spikes"].toArray();
    qsizetype same = 0;
    for (const auto& spike : spikes)
      same += ours.contains({spike[0].toInteger(), spike[1].toInteger()}) ? 1 : 0;
    qInfo("%lld of NEST's %lld spikes are among our %zu", same, spikes.size(), ours.size());
    QVERIFY(same * 100 >= 99 * std::max<qsizetype>(spikes.size(), std::ssize(ours)) && same > 0);
  }

  // The whole run takes three million steps, so it is made only on request.
  void point_450glifs_gives_nests_spikes() {
    const auto path = data_path("bmtk/examples/point_450glifs/config.simulation.json");
    if (!std::filesystem::exists(path)) QSKIP("the public network is absent; see CONTRIBUTING.md");
    const QJsonObject nest =
        QJsonDocument::fromJson(contents(case_path("point_450glifs_nest.json"))).object();
    const bool whole = qEnvironmentVariableIsSet("SPIKEHELM_LONG_RUNS");
    const double dt_ms = nest["dt_ms"].toDouble(), early_ms = nest["early_ms"].toDouble();
    Run run(quoted_path(qt_path(path)) + " --threads 1" +
            (whole ? "" : QString(" --duration %1").arg(early_ms)));
    run.report();

    std::set<std::pair<qint64, qint64>> early, expected;  // step and node id
    std::vector<qint64> ids;
    for (const QString& row : exported(run, "csv")) {
      ids.push_back(row.section(',', 1, 1).toLongLong());
      if (const double ms = row.section(',', 2).toDouble(); ms <= early_ms)
        early.emplace(qRound64(ms / dt_ms), ids.back());
    }
    for (const auto& spike : nest["spikes"].toArray())
      expected.emplace(spike[0].toInteger(), spike[1].toInteger());
    const auto same =
        std::ranges::count_if(expected, [&](const auto& spike) { return early.contains(spike); });
    qInfo("%td of NEST's first %zu spikes are among our %zu", same, expected.size(), early.size());
    QVERIFY(same * 100 >= 99 * std::max(std::ssize(expected), std::ssize(early)) && same > 0);
    for (const QString& name : whole ? nest["cell_types"].toObject().keys() : QStringList()) {
      const QJsonValue cells = nest["cell_types"][name];
      const qint64 theirs = cells["spikes"].toInteger(),
                   ours = std::ranges::count_if(ids, [&](qint64 id) {
                     return id >= cells["first_id"].toInteger() && id <= cells["last_id"].toInteger();
                   });
      qInfo("%s: %lld spikes, and %lld in NEST", qPrintable(name), ours, theirs);
      QVERIFY(std::abs(ours - theirs) * 50 <= theirs);
    }
  }

  void ranks_do_not_change_a_public_network() {
    const auto path = data_path("sonata/examples/300_pointneurons/config.json");
    if (!std::filesystem::exists(path)) QSKIP("the public network is absent; see CONTRIBUTING.md");
    const QString words = quoted_path(qt_path(path)) + " --threads 1";
    QCOMPARE(Run(words + " --ranks 3").digest(), Run(words).digest());
  }
};

QTEST_GUILESS_MAIN(SonataRunsTest)
#include "sonata_runs_test.moc"

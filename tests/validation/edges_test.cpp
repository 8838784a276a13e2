// Models at the edges, where simulators drop spikes, wrap delays or overflow counts.
#include <QtTest/QTest>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

const QString kDriven = "poisson = [{rate_hz = 9000, weight = 25, delay = 1}]";

// One input neuron, whose every spike fires one cell after the delay.
QString relay(const QString& spikes, const QString& delay) {
  return population("in", 1, "spike_source", "spikes = [" + spikes + "]") +
         population("cell", 1, "iaf_psc_delta", "params = {t_ref = 0}") +
         joined("in", "cell", "all_to_all", "weight = 20\ndelay = " + delay);
}

}  // namespace

class EdgesTest : public QObject {
  Q_OBJECT

 private slots:
  void every_neuron_fires_in_every_step_and_events_pass_two_to_the_32() {
    const QString toml = population("all", 3000, "iaf_psc_delta", "params = {t_ref = 0, I_e = 1e6}") +
                         joined("all", "all", "all_to_all", "weight = 1000\ndelay = 0.1");
    for (const char* options : {"--duration 50 --ranks 2", "--duration 2 --ranks 3 --exchange allgather"}) {
      ModelRun run(toml, options);
      const QJsonObject report = run.run().report();
      const qint64 steps = qRound(report["duration_ms"].toDouble() * 10);
      QCOMPARE(report["spikes"].toInteger(), 3000 * steps);
      qint64 events = 0;
      for (const QJsonValue rank : report["by_rank"].toArray()) events += rank["events"].toInteger();
      QCOMPARE(events, 9'000'000 * (steps - 1));
      QCOMPARE(run.exported("csv").size(), 3000 * steps);
    }
  }

  void synapses_pass_two_to_the_32() {
    const QString toml = population("wide", 70'000, "iaf_psc_exp") +
                         joined("wide", "wide", "fixed_total_number", "N = 4400000000");
    QCOMPARE(ModelRun(toml, "--duration 1 --memory-level procedural").run().report()["synapses"].toInteger(),
             4'400'000'000);
  }

  void more_ranks_than_neurons() {
    const QString toml = population("few", 3, "iaf_psc_exp", kDriven) +
                         joined("few", "few", "all_to_all", "weight = 100\ndelay = 0.1");
    const QJsonObject alone = ModelRun(toml, "--duration 100").run().report();
    QVERIFY(alone["spikes"].toInt() > 0);
    QCOMPARE(
        ModelRun(toml, R"(--duration 100 --ranks 5 --threads 2 --at "50:rebalance force")").run().digest(),
        alone["spike_digest"].toString());
  }

  void empty_populations_and_a_silent_network() {
    const QString toml = population("none", 0, "iaf_psc_alpha", kDriven) +
                         population("quiet", 50, "iaf_psc_exp") + joined("none", "quiet", "all_to_all", "") +
                         joined("quiet", "none", "pairwise_bernoulli", "p = 0.5");
    ModelRun run(toml, R"(--duration 50 --ranks 2 --at "1:stimulate none current=1 duration=1")");
    const QJsonObject report = run.run().report();
    QCOMPARE(report["spikes"].toInt(-1), 0);
    QVERIFY(report["populations"][0]["rate_hz"].isNull());
    QCOMPARE(report["populations"][1]["rate_hz"].toDouble(-1), 0.0);
    QVERIFY(report["populations"][1]["cv_isi"].isNull() && report["populations"][1]["correlation"].isNull());
    QVERIFY(run.spikes().empty());
  }

  void a_delay_is_rounded_to_the_nearest_step() {
    for (const auto& [delay, steps] :
         {std::pair("0.3", 3), {"0.15", 2}, {"0.05", 1}, {"0.7", 7}, {"0.349", 3}}) {
      QCOMPARE(ModelRun(relay("[0, 1]", delay), "--duration 5").spike_steps(), QList<qint64>({10 + steps}));
    }
  }

  void the_longest_delay_arrives_also_across_a_change_of_plan() {
    ModelRun run(
        relay("[0, 0], [0, 9000]", "100000"),
        R"(--duration 110000 --threads 1 --at "50000:memory-level procedural" --at "108000:memory-level 0")");
    QCOMPARE(run.spike_steps(), QList<qint64>({1'000'000, 1'090'000}));
  }

  void impossible_delays_are_refused_by_name() {
    for (const char* delay : {"0", "-1", "nan", "inf", "1e9", "0.04", "{normal = {mean = 1, std = 1}}"}) {
      const Finished finished = ModelRun(relay("[0, 1]", delay), "").run().finish();
      QCOMPARE(finished.status, 2);
      QVERIFY2(finished.err.contains("delay") && finished.err.contains("model.toml") &&
                   finished.err.contains("cell"),
               qPrintable(finished.err));
    }
  }

  void input_spikes_may_be_unsorted_and_off_the_grid() {
    QCOMPARE(ModelRun(relay("[0, 7.01], [0, 2.0000001], [0, 4.35], [0, 0]", "1"), "--duration 10 --ranks 2")
                 .spike_steps(),
             QList<qint64>({10, 30, 54, 81}));
  }

  void awkward_names_stay_text_from_the_model_to_the_results() {
    const QStringList names = {"46", "7a", "a,b", "say \"x\"", "=1+1", "7a/=2"};
    QString toml;
    QByteArray script;
    for (QString name : names) {
      toml += population(name, 1, "iaf_psc_exp");
      script += "1:stimulate \"" + name.replace("\"", "\\\"").toUtf8() + "\" current=1e5 duration=0.1\n";
    }
    const QTemporaryDir folder;
    ModelRun run(toml, "--duration 5 --commands " + save(folder.filePath("script"), script));
    const QJsonObject report = run.run().report();
    for (int i = 0; i < names.size(); ++i) {
      QCOMPARE(report["populations"][i]["name"].toString(), names[i]);
      QCOMPARE(report["populations"][i]["spikes"].toInt(), 1);
    }
    const QString csv = run.exported("csv").join('\n');
    QVERIFY(csv.contains("\"a,b\"") && csv.contains("\"say \"\"x\"\"\"") && !csv.contains("\n=") &&
            !csv.contains("\n\"="));
  }

  void a_model_past_the_limits_is_refused_before_memory_is_taken() {
    const QString wide = population("wide", 3'000'000, "iaf_psc_exp");
    for (const QString& toml :
         {population("vast", 5'000'000'000, "iaf_psc_exp"), population("large", 3'900'000'000, "iaf_psc_exp"),
          wide + joined("wide", "wide", "all_to_all", ""),
          wide + joined("wide", "wide", "fixed_indegree", "indegree = 9000000000000")}) {
      const Finished finished = ModelRun(toml, "--memory-limit 4GiB").run().finish();
      QVERIFY2(finished.status == 2, qPrintable(finished.err));
    }
  }

  void every_neuron_rule_and_input_gives_one_digest() {
    const QString drawn =
        "weight = {normal = {mean = -1, std = 8}}\ndelay = {lognormal = {mean = 0.3, std = 0.5, min = "
        "0.1}}\n";
    const QString plain =
        "weight = {uniform = {min = -0.1, max = 0.1}}\ndelay = 0.4\nallow_multapses = false\nallow_autapses "
        "= false\n";
    const QString toml =
        population(
            "A/exp", 300, "iaf_psc_exp",
            kDriven + "\nparams = {tau_syn_in = 10, C_m = {normal = {mean = 250, std = 9, min = 99}}}") +
        population("A/alpha", 300, "iaf_psc_alpha",
                   "poisson = [{rate_hz = 9000, weight = 12}, {rate_hz = 900, weight = -9}]") +
        population("B/delta", 77, "iaf_psc_delta", "current = [{amplitude = 500, start = 2, stop = 70}]") +
        population("in", 2, "spike_source", "spikes = [[0, 5], [1, 5], [1, 5], [0, 44.4]]") +
        joined("A/exp", "A/exp", "fixed_total_number", drawn + "N = 70000") +
        joined("A/exp", "A/alpha", "one_to_one", drawn) +
        joined("A/alpha", "A/exp", "fixed_indegree", drawn + "indegree = 40") +
        joined("A/alpha", "B/delta", "fixed_outdegree", plain + "outdegree = 30") +
        joined("B/delta", "B/delta", "pairwise_bernoulli", plain + "p = 0.3") +
        joined("B/delta", "A/alpha", "all_to_all", drawn) +
        joined("in", "A/exp", "from_file", "file = 'table.csv'");
    const auto digest = [&](const QString& options) {
      return ModelRun(toml, "--duration 90 " + options,
                      "source,target,weight,delay\n0,5,4000,30\n1,299,3000,0.1\n")
          .run()
          .digest();
    };
    const QString expected = digest("--threads 1 --simd scalar");
    QCOMPARE(digest("--ranks 7 --placement round-robin --memory-level 0"), expected);
    QCOMPARE(
        digest(R"(--ranks 3 --threads 2 --placement area --exchange allgather --at "20:rebalance force" )"
               R"(--at "33:memory-level procedural" --at "60:memory-level 3")"),
        expected);
  }

  void the_balanced_networks_give_one_digest() {
    for (const QString model :
         {"balanced --scale 0.1 --indegree-scale 0.2 --duration 60 ", "brunel --scale 0.1 --duration 60 "}) {
      const QJsonObject alone = Run(model + "--threads 1").report();
      QVERIFY(alone["spikes"].toInt() > 100);
      const QJsonObject steered =
          Run(model +
              R"(--ranks 3 --placement area --at "20:rebalance force" --at "40:memory-level procedural")")
              .report();
      QCOMPARE(steered["spike_digest"], alone["spike_digest"]);
      QVERIFY(steered["commands"][1]["note"].toString().contains("stay stored"));
    }
  }
};

QTEST_GUILESS_MAIN(EdgesTest)
#include "edges_test.moc"

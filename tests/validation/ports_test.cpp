// glif_psc, parrots and their receptor ports, against NEST and on every path that input can take.
#include <map>

#include "tests/model/refusal.h"
#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

QString glifs(const QString& name, int size, const QString& tau_syn, const QString& rest = "") {
  return population(name, size, "glif_psc", QString("%1\nparams.tau_syn = %2").arg(rest, tau_syn));
}

QString parrots(const QString& name, int size, const QString& rest = "") {
  return population(name, size, "parrot_neuron", rest);
}

QString digest(const QString& toml, const QString& options) { return ModelRun(toml, options).run().digest(); }

// What `model export` prints, or else its complaint.
QString exported(const QString& toml, const QString& options = "") {
  const QTemporaryDir folder;
  save(folder.filePath("t.csv"), "source,target,weight,delay,receptor\n0,1,1,1,2\n");
  const Finished finished = spikehelm_program(
      QString("model export %1 %2").arg(save(folder.filePath("m.toml"), toml.toUtf8()), options));
  return finished.status == 0 ? finished.out : finished.err;
}

}  // namespace

class PortsTest : public QObject {
  Q_OBJECT

  QJsonObject nest_ =
      QJsonDocument::fromJson(contents(qt_path(source_path("tests/validation/nest_ports.json")))).object();

 private slots:
  void every_spike_is_in_the_step_of_nest_data() {
    QTest::addColumn<QJsonObject>("given");
    for (const char* name : {"glif_psc", "parrot_neuron"})
      QTest::newRow(name) << nest_["networks"].toObject()[name].toObject();
  }
  void every_spike_is_in_the_step_of_nest() {
    QFETCH(const QJsonObject, given);
    std::vector<SeenSpike> expected;
    for (const QString& name : given["steps"].toObject().keys()) {
      for (int neuron = 0; const QJsonValue steps : given["steps"][name].toArray()) {
        for (const QJsonValue step : steps.toArray()) expected.emplace_back(name, neuron, step.toInt());
        ++neuron;
      }
    }
    std::ranges::sort(expected);
    QVERIFY(expected.size() > 500);
    QString script = QString("--duration %1 --threads 1 ").arg(nest_["duration_ms"].toInt());
    for (const QJsonValue command : given["commands"].toArray())
      script += QString("--at \"%1\" ").arg(command.toString());

    for (const char* options : {"--ranks 1", "--ranks 3", "--backend cuda-emulated"}) {
      std::vector<SeenSpike> found = ModelRun(given["toml"].toString(), script + options).spikes(), differing;
      std::ranges::sort(found);
      std::ranges::set_symmetric_difference(found, expected, std::back_inserter(differing));
      if (differing.empty()) continue;
      const auto& [name, neuron, step] = differing[0];
      QFAIL(qPrintable(
          QString("%1: neuron %2 of %3 differs in step %4").arg(options).arg(neuron).arg(name).arg(step)));
    }
  }

  void repeated_spikes_of_parrots_change_weights_as_in_nest() {
    const QJsonValue given = nest_["networks"].toObject()["parrot_neuron"];
    for (const char* backend : {"cpu", "cuda-emulated"}) {
      const QStringList rows =
          ModelRun(given["toml"].toString(), QString("--duration 1000 --threads 1 --backend ") + backend)
              .exported("weights");
      QCOMPARE(rows.size(), 8);
      for (const QString& row : rows) {
        const QStringList cells = row.split(',');
        const double expected = given["weights"][cells[1].toInt()][cells[3].toInt()].toDouble();
        QVERIFY(std::abs(expected - 40) > 0.1);
        QVERIFY2(std::abs(cells[4].toDouble() / expected - 1) < 1e-5, qPrintable(row));
      }
    }
  }

  void an_export_keeps_lists_and_ports() {
    const QString toml = nest_["networks"].toObject()["glif_psc"].toObject()["toml"].toString(),
                  once = exported(toml);
    VERIFY_CONTAINS(once, "tau_syn = [5.5, 8.5, 2.8, 5.8]\n");
    VERIFY_CONTAINS(once, "[2.0, 9.0, 3.0], [3.0, 9.0],");
    QCOMPARE(exported(once), once);
    QCOMPARE(digest(once.mid(once.indexOf("[[population]]")), "--duration 200"),
             digest(toml, "--duration 200"));
  }

  void poisson_input_takes_the_port_that_it_names() {
    const auto driven = [](const char* tau_syn, int port) {
      return glifs("A", 70, tau_syn,
                   QString("poisson = [{ rate_hz = 900.0, weight = 20.0, receptor_type = %1 }]").arg(port));
    };
    const QString slow = digest(driven("[9.0]", 1), "--duration 50");
    QCOMPARE(digest(driven("[1.0, 2.0, 9.0]", 3), "--duration 50"), slow);
    QCOMPARE(digest(driven("[1.0, 2.0, 9.0]", 3), "--duration 50 --backend cuda-emulated"), slow);
    QVERIFY(digest(driven("[1.0, 2.0, 9.0]", 2), "--duration 50") != slow);
  }

  void a_stimulus_takes_the_first_port_unless_it_names_another() {
    const auto spikes = [](const char* port) {
      const QString options = QString("--duration 50 --at \"0:stimulate A rate=900 weight=20 %1\"").arg(port);
      return ModelRun(glifs("A", 70, "[9.0, 0.1, 9.0]"), options).run().report()["spikes"].toInt();
    };
    QVERIFY(spikes("") > 70);
    QCOMPARE(spikes("receptor_type=2"), 0);
    QVERIFY(spikes("receptor_type=3") > 70);
  }

  // The idle source makes the model large enough for full tiles, and the lognormal weights make sums wide.
  void the_most_ports_fit_beside_wide_sums() {
    QString toml = population("idle", 200'000, "spike_source", "spikes = []") +
                   glifs("A", 4096, "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]",
                         "poisson = [{ rate_hz = 9000.0, weight = 40.0, delay = 0.1, receptor_type = 1 },\n"
                         "{ rate_hz = 500.0, weight = -40.0, delay = 0.1, receptor_type = 12 }]");
    for (const int port : {2, 12}) {
      toml += joined(
          "A", "A", "fixed_outdegree",
          QString("outdegree = 20\nreceptor_type = %1\nweight = { lognormal = { mean = 2.0, std = %2 } }")
              .arg(port)
              .arg(port == 12 ? 1.5 : 0.01));
    }
    ModelRun run(toml, "--duration 12 --threads 1");
    QVERIFY(run.run().report()["spikes"].toInt() > 4096);
    QCOMPARE(digest(toml, "--duration 12 --backend cuda-emulated"), run.run().digest());
    QCOMPARE(digest(toml, "--duration 12 --ranks 2 --threads 1 --memory-level procedural"),
             run.run().digest());
  }

  void a_parrot_repeats_whole_poisson_counts_through_a_move_and_a_resume() {
    const QString toml = parrots("A", 50,
                                 "poisson = [{ rate_hz = 20000.0, weight = -0.01, delay = 0.1 }, { rate_hz = "
                                 "5000.0, receptor_type = 1 }]") +
                         parrots("B", 50) +
                         joined("A", "B", "one_to_one", "delay = 2.0\nweight = { normal = {} }");
    ModelRun run(toml, "--duration 20.1 --threads 1 --at 10:checkpoint");
    std::map<std::pair<int, qint64>, int> of_a, of_b;  // by neuron and step
    for (const auto& [name, neuron, step] : run.spikes()) {
      if (name == "A") ++of_a[{neuron, step}];
      if (name == "B") ++of_b[{neuron, step - 20}];
    }
    double sum = 0, squares = 0;
    for (const auto& [place, count] : of_a) {
      sum += count;
      squares += count * count;
    }
    constexpr double kDraws = 50 * 200, kMean = 2;
    QVERIFY(std::abs(sum / kDraws - kMean) < 0.06);
    QVERIFY(std::abs(squares / kDraws - kMean * kMean - kMean) < 0.3);
    std::erase_if(of_a, [](const auto& each) { return each.first.second > 181; });
    QVERIFY(of_a == of_b);

    const QString expected = run.run().digest();
    QCOMPARE(digest(toml, "--duration 20.1 --backend cuda-emulated"), expected);
    QCOMPARE(digest(toml, "--duration 20.1 --ranks 2 --threads 1 --at \"5:rebalance knapsack force\""),
             expected);
    QCOMPARE(Run("--ranks 3 --threads 1 --resume " + run.run().folder()).digest(), expected);
  }

  void spikes_in_one_step_give_no_interval_statistics() {
    ModelRun run(population("in", 1, "spike_source", "spikes = [[0, 1.0], [0, 1.0], [0, 1.0]]") +
                     parrots("A", 1) + joined("in", "A", "one_to_one", "") + parrots("B", 2) +
                     joined("in", "B", "all_to_all", ""),
                 "--duration 5");
    const QJsonObject a = run.run().report()["populations"][0].toObject();
    QCOMPARE(a["spikes"].toInt(), 3);
    QVERIFY(a["cv_isi"].isNull());
  }

  void a_loop_that_multiplies_its_spikes_ends_the_run() {
    const QString toml = population("in", 1, "spike_source", "spikes = [[0, 1.0]]") + parrots("A", 2) +
                         joined("in", "A", "all_to_all", "") + joined("A", "A", "all_to_all", "");
    QCOMPARE(ModelRun(toml, "--duration 12.5").run().report()["spikes"].toInt(), 2 * 2047);
    for (const char* options : {"--ranks 1", "--backend cuda-emulated"}) {
      const Finished finished = ModelRun(toml, QString("--duration 50 ") + options).run().finish();
      QVERIFY(finished.status > 0);
      VERIFY_CONTAINS(finished.err, "neuron 0 of 'A'");
      VERIFY_CONTAINS(finished.err, "1,024 spikes");
    }
  }

  void commands_pass_over_parrots_or_say_why_they_cannot() {
    const QString toml = parrots("P", 4, "poisson = [{ rate_hz = 100.0 }]") + glifs("G", 4, "[2.0, 3.0]") +
                         joined("P", "G", "all_to_all", "receptor_type = 2") +
                         joined("G", "P", "one_to_one", "");
    const std::vector<std::pair<QString, QString>> cases = {
        {"stimulate all current=10", ""},
        {"set all V_th=-50", ""},
        {"set all tau_minus=30", ""},
        {"scale all all 2", ""},
        {"stimulate all rate=120 weight=20", ""},
        {"drive P 10", ""},
        {"stimulate P current=10", "parrot_neuron, which takes no current"},
        {"set P V_th=-50", "has no 'V_th'"},
        {"scale G P 2", "ignores weights"},
        {"probe P 0", "no potential"},
        {"stimulate P rate=100000 weight=1", "more than 16 spikes in one step"},
        {"drive P 1000", "over 16 spikes more"},
        {"stimulate G rate=10 weight=1 receptor_type=3", "has the ports 1 to 2"},
        {"set G tau_syn=3", "set one entry, such as tau_syn_1"},
        {"set G tau_syn_3=3", "too short to have tau_syn_3"},
        {"set G adapting_threshold=1", "needs both"}};
    QString script = "--duration 1";
    for (const auto& [command, cause] : cases) {
      if (cause.isEmpty()) {
        script += QString(" --at \"0.5:%1\"").arg(command);
        continue;
      }
      ModelRun run(toml, QString("--duration 1 --at \"0.5:%1\"").arg(command));
      const Finished finished = run.run().finish();
      VERIFY_CONTAINS(finished.err + contents(run.run().file("report.json")), cause);
    }
    const QJsonArray outcomes = ModelRun(toml, script).run().report()["commands"].toArray();
    QCOMPARE(outcomes.size(), 6);
    for (const QJsonValue each : outcomes)
      QVERIFY2(each["status"] != "refused", qPrintable(each["command"].toString()));
  }

  void what_nest_refuses_is_refused_by_name() {
    const auto onto = [](const QString& target, const QString& rest, const char* rule = "all_to_all") {
      return target + joined("A", "A", rule, rest);
    };
    const QString two = glifs("A", 2, "[2.0, 3.0]"), ragged = glifs("A", 2, "[[2.0, 3.0], [2.0]]");
    const std::vector<std::pair<QString, QString>> cases = {
        {onto(two, ""), "receptor_type is missing, but this glif_psc has the ports 1 to 2"},
        {onto(two, "receptor_type = 0"), "receptor_type is 0, but"},
        {onto(two, "receptor_type = 3"), "receptor_type is 3, but"},
        {onto(two, "receptor_type = 1.5"), "must be a whole number"},
        {onto(ragged, "receptor_type = 2"), "some glif_psc has only port 1"},
        {onto(ragged, "receptor_type = 2\nfile = 't.csv'", "from_file"), "its target 1 has only port 1"},
        {onto(two, "receptor_type = 1\nfile = 't.csv'", "from_file"), "'receptor' is '2', and only 1"},
        {onto(parrots("A", 2), "receptor_type = 2"), "this parrot_neuron has the ports 0 to 1"},
        {onto(population("A", 2, "iaf_psc_exp"), "receptor_type = 1"), "iaf_psc_exp has no receptor ports"},
        {glifs("A", 2, "[2.0]", "poisson = [{ rate_hz = 1.0 }]"), "poisson: receptor_type is missing"},
        {glifs("A", 2, "2.0"), "'tau_syn' must be a list"},
        {glifs("A", 2, "[2.0, 0.0]"), "entry 2 of tau_syn is 0"},
        {glifs("A", 2, "[[2.0], [-1.0]]"), "entry 1 of tau_syn is -1"},
        {glifs("A", 2, "[[2.0]]"), "tau_syn has 1 lists for 2 neurons"},
        {glifs("A", 2, "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]"), "has 13 entries, and the limit is 12"},
        {two + "params.tau_syn_1 = 3", "unknown key 'tau_syn_1'"},
        {two + "params.I_e = 3", "'I_e' is not supported; glif_psc has only"},
        {two + "params.adapting_threshold = true", "needs both"},
        {two + "params.after_spike_currents = true\nparams.asc_amps = [1.0]", "must be equally long"},
        {parrots("A", 2, "current = [{ amplitude = 1.0 }]"), "takes no current"},
        {parrots("A", 2, "record_V_m = [0]"), "no potential"},
        {population("A", 2, "glif_cond"), "'glif_cond' is not supported"},
        {population("A", 2, "iaf_cond_beta"), "'iaf_cond_beta' is not supported"},
        {population("A", 2, "parrot_neuron_ps"), "'parrot_neuron_ps' is not supported"}};
    for (const auto& [toml, cause] : cases) VERIFY_CONTAINS(exported(toml), cause);
    VERIFY_CONTAINS(exported(ragged, "--scale 2"), "tau_syn lists one value for each neuron");
    VERIFY_CONTAINS(
        ModelRun(parrots("A", 1, "poisson = [{ rate_hz = 1e7 }]"), "--duration 1").run().finish().err,
        "more than 1,008 spikes in one step");
  }
};

QTEST_GUILESS_MAIN(PortsTest)
#include "ports_test.moc"

// Plastic synapses as a user runs them: against NEST, through every kind of steering, and with bad input.
#include <QtTest/QTest>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

using Synapse = std::tuple<int, int, qint64, double>;  // source, target, delay in steps, weight

QString toml_of(const QJsonValue& array) {
  return QJsonDocument(array.toArray()).toJson(QJsonDocument::Compact);
}

QString assignments(const QJsonObject& values) {
  QString text;
  for (const QString& key : values.keys())
    text += QString("%1 = %2\n").arg(key).arg(values[key].toDouble(), 0, 'g', 17);
  return text;
}

QString spike_source(const QString& name, const QJsonArray& trains, int earlier_steps = 0) {
  QStringList spikes;
  for (int neuron = 0; neuron < trains.size(); ++neuron) {
    for (const QJsonValue step : trains[neuron].toArray())
      spikes << QString("[%1, %2]").arg(neuron).arg((step.toInt() - earlier_steps) / 10.0);
  }
  return population(name, trains.size(), "spike_source", "spikes = [" + spikes.join(", ") + "]");
}

QString listed_projection(const QString& source, const QString& target, const QJsonObject& given,
                          const QString& rest = "") {
  return joined(
      source, target, "from_file",
      QString("file = 'table.csv'\nrecord_weights = true\nsynapse = '%1'\n%2\n[projection.params]\n%3")
          .arg(given["synapse"].toString(), rest, assignments(given["params"].toObject())));
}

QString table_of(const QJsonObject& given) {
  QString table = "source,target,weight,delay\n";
  for (const QJsonValue row : given["synapses"].toArray()) table += toml_of(row).mid(1).chopped(1) + '\n';
  return table;
}

std::vector<Synapse> saved_weights(ModelRun& run) {
  std::vector<Synapse> saved;
  for (const QString& line : run.exported("weights")) {
    const QStringList cells = line.split(',');
    saved.emplace_back(cells[1].toInt(), cells[3].toInt(), qRound64(cells[5].toDouble() * 10),
                       cells[4].toDouble());
  }
  std::ranges::sort(saved);
  return saved;
}

// Dense and sparse rows, drawn weights and delays, and all four models.
QString learning_network() {
  const auto plastic = [](const char* source, const char* target, const char* rule, const char* synapse,
                          const char* rest) {
    return joined(source, target, rule,
                  QString("synapse = '%1'\nrecord_weights = true\n%2").arg(synapse, rest));
  };
  return population("a/E", 300, "iaf_psc_exp",
                    "poisson = { rate_hz = 9000, weight = 22 }\nparams = { tau_minus = { uniform = { min = "
                    "1, max = 30 } } }") +
         population("b/I", 80, "iaf_psc_alpha", "poisson = { rate_hz = 4000, weight = 17 }") +
         plastic("a/E", "a/E", "fixed_indegree", "stdp_pl_synapse_hom",
                 "indegree = 200\nweight = 3\ndelay = 1.5\nparams = { alpha = 0.4, tau_plus = 0.4 }") +
         plastic("a/E", "b/I", "pairwise_bernoulli", "stdp_synapse",
                 "p = 0.2\nweight = { uniform = { min = 0, max = 9 } }\ndelay = { uniform = { min = 0.5, max "
                 "= 6 } }\n"
                 "params = { Wmax = 9, lambda = 0.1, mu_plus = 0.3, mu_minus = 0 }") +
         plastic("b/I", "a/E", "fixed_outdegree", "tsodyks_synapse",
                 "outdegree = 60\nweight = -150\nparams = { tau_rec = 30 }") +
         plastic("b/I", "b/I", "fixed_total_number", "tsodyks2_synapse",
                 "N = 900\nweight = { normal = { mean = -20, std = 20 } }\nparams = { tau_fac = 20 }") +
         joined("a/E", "b/I", "fixed_total_number", "N = 2000\nweight = 2");
}

// One pair of spikes, 10 ms apart at the synapse, and then a spike of the source that applies it.
QString one_pairing(const QString& synapse) {
  return population("pre", 1, "spike_source", "spikes = [[0, 10], [0, 400]]") +
         population("kick", 1, "spike_source", "spikes = [[0, 18]]") +
         population("post", 1, "iaf_psc_delta",
                    "record_V_m = [0]\nparams = { E_L = 0, V_m = 0, V_reset = 0, V_th = 500 }") +
         joined("kick", "post", "one_to_one", "weight = 1000") +
         joined("pre", "post", "one_to_one", "record_weights = true\n" + synapse);
}

}  // namespace

class PlasticTest : public QObject {
  Q_OBJECT

  QJsonObject nest_ =
      QJsonDocument::fromJson(contents(qt_path(source_path("tests/validation/nest_plastic.json")))).object();

  void add_rows(const char* part, int count) {
    QTest::addColumn<QJsonObject>("given");
    const QJsonArray cases = nest_[part].toArray();
    QCOMPARE(cases.size(), count);
    for (int i = 0; i < count; ++i)
      QTest::addRow("%d %s", i, qPrintable(cases[i]["synapse"].toString())) << cases[i].toObject();
  }

 private slots:
  void given_trains_leave_the_weights_of_nest_data() { add_rows("learning", 6); }
  void given_trains_leave_the_weights_of_nest() {
    QFETCH(const QJsonObject, given);
    const QJsonArray post = nest_["post"].toArray();
    ModelRun run(spike_source("pre", nest_["pre"].toArray()) + spike_source("kick", post, 1) +
                     population("post", post.size(), "parrot_neuron",
                                "params = { tau_minus = " + toml_of(nest_["tau_minus"]) + " }") +
                     joined("kick", "post", "one_to_one", "delay = 0.1") +
                     listed_projection("pre", "post", given, "receptor_type = 1"),
                 "--duration 6000", table_of(given));
    std::vector<Synapse> expected;
    for (const QJsonValue row : given["learnt"].toArray())
      expected.emplace_back(row[0].toInt(), row[1].toInt(), qRound64(row[3].toDouble() * 10),
                            row[2].toDouble());
    std::ranges::sort(expected);
    const std::vector<Synapse> found = saved_weights(run);
    QCOMPARE(found.size(), 60);
    double worst = 0;
    for (size_t i = 0; i < found.size(); ++i) {
      const auto [source, target, delay, weight] = expected[i];
      const double ours = std::get<3>(found[i]);
      QCOMPARE(found[i], Synapse(source, target, delay, ours));
      if (ours != weight) worst = std::max(worst, std::abs(ours / weight - 1));
    }
    qInfo("largest relative difference %.2g", worst);
    QVERIFY(worst < 1e-4);
  }

  void short_term_synapses_transmit_what_nest_does_data() { add_rows("short_term", 5); }
  void short_term_synapses_transmit_what_nest_does() {
    QFETCH(const QJsonObject, given);
    ModelRun run(
        spike_source("pre", nest_["pre"].toArray()) +
            population("post", 1, "iaf_psc_delta",
                       "record_V_m = [0]\n[population.params]\n" + assignments(given["neuron"].toObject())) +
            listed_projection("pre", "post", given),
        "--duration 6000", table_of(given));
    const QList<double> found = run.potentials();
    const QJsonArray expected = given["potentials"].toArray();
    QVERIFY(expected.size() > 100);
    double worst = 0;
    for (int i = 0; i < expected.size(); ++i) {
      const double mv = expected[i].toDouble();
      worst = std::max(worst, std::abs(found.at(500 * i + 499) - mv) / std::max(std::abs(mv), 0.1));
    }
    qInfo("largest relative difference %.2g", worst);
    QVERIFY(worst < 1e-4);
    double first = 0, last = 0;  // NEST reports the weight as it was given
    for (const QJsonValue row : given["synapses"].toArray()) first += std::abs(row[2].toDouble());
    for (const Synapse& synapse : saved_weights(run)) last += std::abs(std::get<3>(synapse));
    QVERIFY(std::abs(last / first - 1) < 1e-6);
  }

  void recurrent_networks_give_the_spikes_of_nest_data() { add_rows("networks", 4); }
  void recurrent_networks_give_the_spikes_of_nest() {
    QFETCH(const QJsonObject, given);
    ModelRun run(population("a", given["I_e"].toArray().size(), "iaf_psc_exp",
                            "params = { I_e = " + toml_of(given["I_e"]) + " }") +
                     listed_projection("a", "a", given),
                 "--duration 600 --ranks 2", table_of(given));
    std::vector<SeenSpike> expected, found = run.spikes();
    for (const QJsonValue spike : given["spikes"].toArray())
      expected.emplace_back("a", spike[0].toInt(), spike[1].toInt());
    std::ranges::sort(found);
    QVERIFY(expected.size() > 200);
    QVERIFY(found == expected);
  }

  void steering_changes_no_spike_and_no_weight() {
    // The `set` parts a channel of `idle`, and so has the whole back end built again.
    const QString model = learning_network() + population("idle", 8, "iaf_psc_exp");
    const QString experiment =
        "--duration 200 --at \"60:scale a/E all 1.5\" --at \"90:set all tau_minus=12\" "
        "--at \"100:set idle tau_syn_in=7\" --at \"120:silence b duration=30\" ";
    ModelRun plain(model, experiment + "--threads 1 --backend cpu --at 110:checkpoint");
    const QStringList weights = plain.exported("weights");
    QVERIFY(plain.run().report()["spikes"].toInt() > 1500);
    QSet<QString> different;
    for (const QString& line : weights) different << line.section(',', 4, 4);
    QVERIFY(different.size() > 20000);

    for (const char* options :
         {"--threads 2 --simd sse4 --at \"85:rewind 62.5\"",
          "--simd scalar --memory-level procedural --at \"70:memory-level 0\"", "--backend cuda-emulated",
          "--ranks 3 --placement area --at \"45.3:rebalance knapsack force\" --at \"130:memory-level "
          "procedural\""}) {
      ModelRun run(model, experiment + options);
      QVERIFY2(run.run().report()["spike_digest"] == plain.run().report()["spike_digest"], options);
      QVERIFY2(run.exported("weights") == weights, options);
    }
    Run resumed("--resume " + plain.run().folder() + " --ranks 3");
    QCOMPARE(resumed.report()["spike_digest"], plain.run().report()["spike_digest"]);
    QVERIFY(spikehelm_program("export " + resumed.folder() + " --format weights")
                .out.split('\n', Qt::SkipEmptyParts)
                .mid(1) == weights);
  }

  // Two ranks wrote it at 60 ms. If this fails, mend the reader and not the fixture.
  void a_stored_checkpoint_keeps_its_weights() {
    const QString folder = qt_path(source_path("tests/fixtures/plastic-1"));
    const QString model = folder + "/model.toml --record none ";
    Run undisturbed(model), resumed(model + "--resume " + folder);
    QCOMPARE(resumed.report()["resumed_from_ms"].toDouble(), 60.0);
    QCOMPARE(resumed.report()["spike_digest"], undisturbed.report()["spike_digest"]);
    const auto weights = [](Run& run) {
      return spikehelm_program("export " + run.folder() + " --format weights").out;
    };
    QVERIFY(weights(resumed).count('\n') > 60);
    QCOMPARE(weights(resumed), weights(undisturbed));
  }

  void scale_changes_what_is_transmitted_and_not_what_is_learnt() {
    ModelRun run(one_pairing("synapse = 'stdp_synapse'\nweight = 50"),
                 "--duration 410 --at \"5:scale pre post 0.25\"");
    const double learnt = 50 + 0.01 * 50 * std::exp(-10.0 / 20);
    QVERIFY(std::abs(std::get<3>(saved_weights(run).at(0)) / learnt - 1) < 1e-6);
    QVERIFY(std::abs(run.potentials().at(4009) / (0.25 * learnt) - 1) < 1e-6);
  }

  void a_pairing_counts_only_from_the_next_event() {
    ModelRun run(one_pairing("synapse = 'stdp_synapse'\nweight = 50"), "--duration 400.9");
    QCOMPARE(std::get<3>(saved_weights(run).at(0)), 50.0);
  }

  void a_weight_that_runs_away_ends_the_run() {
    const QTemporaryDir files;
    const QString model =
        save(files.filePath("m.toml"),
             ("format = 1\n" +
              one_pairing("synapse = 'stdp_pl_synapse_hom'\nparams = { lambda = 1e6, alpha = 0 }"))
                 .toUtf8());
    for (const char* backend : {"cpu", "cuda-emulated"}) {
      const Finished run = spikehelm_program(QString("run %1 --duration 500 --backend %2 --out %3")
                                                 .arg(model, backend, files.filePath(backend)));
      QVERIFY(run.status != 0);
      QVERIFY2(run.err.contains("projection 2 from 'pre' to 'post': a weight has run away"),
               qPrintable(run.err));
    }
  }

  void bad_synapses_are_refused_by_name_data() {
    QTest::addColumn<QString>("given");
    QTest::addColumn<QString>("cause");
    const auto row = [](const char* synapse, const char* rest, const char* cause) {
      QTest::newRow(cause) << QString("synapse = '%1'\n%2").arg(synapse, rest) << cause;
    };
    row("stdp_triplet_synapse", "", "the synapse model 'stdp_triplet_synapse' is not supported");
    row("stdp_synapse", "params = { mu = 1 }", "stdp_synapse has no parameter 'mu'");
    row("stdp_synapse", "params = { tau_minus = 1 }", "'tau_minus' belongs to the target neuron");
    row("stdp_synapse", "Wmax = 3", "move it under [projection.params]");
    row("stdp_synapse", "weight = 101", "must be from 0 to 100, by its Wmax, but one is 101");
    row("stdp_synapse", "weight = { normal = { mean = 5, std = 1 } }", "but one can be drawn as -");
    row("stdp_synapse", "weight = 0\nparams = { Wmax = 0 }", "Wmax must not be 0");
    row("stdp_synapse", "params = { tau_plus = 1e7 }", "tau_plus can be 1e+06 ms at most");
    row("stdp_pl_synapse_hom", "weight = -1", "but one is -1");
    row("tsodyks_synapse", "params = { x = 0.8, y = 0.3 }", "x and y must not add up to more than 1");
    row("tsodyks2_synapse", "params = { U = { uniform = { min = 0, max = 1 } } }", "'U' must be one number");
    row("static_synapse", "params = { U = 0.5 }", "static_synapse has no 'U'");
  }
  void bad_synapses_are_refused_by_name() {
    QFETCH(const QString, given);
    QFETCH(const QString, cause);
    const QTemporaryDir files;
    const Finished checked = spikehelm_program(
        "model export " + save(files.filePath("m.toml"), ("format = 1\n" + one_pairing(given)).toUtf8()));
    QCOMPARE(checked.status, 2);
    QVERIFY2(checked.err.contains("m.toml") && checked.err.contains(cause), qPrintable(checked.err));
  }

  void an_exported_model_keeps_its_synapses() {
    const QTemporaryDir files;
    const QString model = save(files.filePath("m.toml"), ("format = 1\n" + learning_network()).toUtf8());
    const QString again =
        save(files.filePath("again.toml"), spikehelm_program("model export " + model).out.toUtf8());
    QCOMPARE(Run(again + " --duration 60").report()["spike_digest"],
             Run(model + " --duration 60").report()["spike_digest"]);
  }
};

QTEST_GUILESS_MAIN(PlasticTest)
#include "plastic_test.moc"

#include <QElapsedTimer>
#include <QtTest/QTest>
#include <set>

#include "engine/formats/load.h"
#include "engine/network/network.h"
#include "tests/support/program.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

// Factors differ among the targets of one row, and they reach wide weights and coarsen a unit. One `set`
// changes a precision, and another splits a channel.
const QString kEdited =
    qt_path(source_path("scripts/lib/every-kind.toml")) +
    R"( --duration 30 --threads 1 --record-voltage exp:0-3 --record-voltage delta:7 --record-voltage tailed:0-3)"
    R"( --at "2:scale exp all 1.5" --at "2:scale exp delta 0" --at "3:scale * tailed 0.37")"
    R"( --at "4:set delta tau_m=60 V_m=-60" --at "5:stimulate all current=150 frequency=80 duration=12")"
    R"( --at "5:stimulate alpha rate=3000 weight=9 duration=20" --at "5.5:silence input duration=2")"
    R"( --at "6:drive all 1.2" --at "7:silence alpha duration=4" --at "9:scale alpha exp 40")"
    R"( --at "10:cancel alpha" --at "12:scale alpha exp 1" --at "16:set alpha tau_syn_in=3")"
    R"( --at "17:trials 3 every=3 stimulate slow current=400 duration=1" --at "22:set exp V_th=-56" )";

QString spikes_and_potentials(Run& run) {
  for (const QJsonValue outcome : run.report()["commands"].toArray()) {
    if (outcome["status"] != "applied") throw std::runtime_error(QJsonDocument(outcome.toObject()).toJson());
  }
  const QString potentials = spikehelm_program("export " + run.folder() + " --format voltages").out;
  if (potentials.count('\n') != 1 + 9 * 300) throw std::runtime_error("potentials are missing");
  return run.digest() + ' ' + QString::number(qHash(potentials));
}

}  // namespace

class CudaRunTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { qputenv("CUDA_VISIBLE_DEVICES", ""); }

  void real_ranks_give_the_cpu_digest_data() {
    QTest::addColumn<QString>("model");
    QTest::newRow("cortex") << "cortex --scale 0.05";
    QTest::newRow("microcircuit") << "microcircuit --scale 0.03 --indegree-scale 0.1";
    QTest::newRow("balanced") << "balanced --scale 0.1 --indegree-scale 0.3";
    QTest::newRow("brunel") << "brunel --scale 0.1 --indegree-scale 0.2";
  }

  void real_ranks_give_the_cpu_digest() {
    QFETCH(QString, model);
    model += " --duration 40 --threads 1 --record none";
    const QJsonObject cpu = Run(model + " --backend cpu").report();
    QVERIFY(cpu["spikes"].toInt() > 100);
    const QJsonObject emulated =
        Run(model +
            " --backend cuda-emulated --ranks 3 --placement area --exchange p2p --memory-level 0"
            " --at \"5:memory-level procedural\" --at \"10:rebalance force\" --at \"15:memory-level 3\""
            " --at \"20:exchange allgather\" --at \"25:memory-level 1\" --at \"30:memory-level 2\""
            " --at \"27:exchange alltoall\" --at \"33:exchange bruck\"")
            .report();
    QCOMPARE(emulated["spike_digest"], cpu["spike_digest"]);
    QCOMPARE(emulated["synapses"], cpu["synapses"]);
    QCOMPARE(emulated["backend"].toString(), "cuda-emulated");
    for (const auto& outcome : emulated["commands"].toArray())
      QCOMPARE(outcome.toObject()["status"], "applied");
  }

  void edits_give_the_cpus_spikes_and_potentials_data() {
    QTest::addColumn<QString>("options");
    for (const char* level : {"0", "1", "2", "3", "procedural"})
      QTest::newRow(level) << QString("--ranks 2 --memory-level ") + level;
    QTest::newRow("alone") << "--ranks 1";
    QTest::newRow("moved and switched")
        << R"(--ranks 3 --placement round-robin --at "8:rebalance sfc force" --at "11:memory-level procedural")"
           R"( --at "13:exchange allgather" --at "19:memory-level 0")";
  }

  void edits_give_the_cpus_spikes_and_potentials() {
    QFETCH(QString, options);
    static const QString expected = [] {
      Run cpu(kEdited + "--backend cpu");
      return spikes_and_potentials(cpu);
    }();
    Run emulated(kEdited + "--backend cuda-emulated " + options);
    QCOMPARE(spikes_and_potentials(emulated), expected);
  }

  void edits_outlast_a_resume_and_a_rewind() {
    Run cpu(kEdited + "--backend cpu --at 9.5:checkpoint");
    QCOMPARE(Run("--backend cuda-emulated --ranks 2 --resume " + cpu.folder()).digest(), cpu.digest());
    Run rewound(kEdited +
                R"(--backend cuda-emulated --ranks 2 --at "25:scale all all 2" --at "25:drive all 0")"
                R"( --at "26:set slow tau_syn_in=7" --at "26:silence exp" --at "28:rewind 24")");
    QCOMPARE(rewound.digest(), cpu.digest());
  }

  void the_gpu_checks_model_has_both_precisions_and_widths_of_weight() {
    const Network network(load_model({source_path("scripts/lib/every-kind.toml").string()}), 1);
    std::set<std::pair<bool, bool>> precisions;
    for (uint32_t p = 0; p < network.model().populations.size(); ++p)
      precisions.emplace(network.population(p).precision.doubles,
                         network.population(p).precision.wide_unit > 0);
    QCOMPARE(precisions, (std::set<std::pair<bool, bool>>{{false, false}, {true, false}, {true, true}}));
  }

  void the_gpu_checks_model_has_every_neuron_and_synapse() {
    const Network network(load_model({source_path("scripts/lib/every-kind.toml").string()}), 1);
    const Model& model = network.model();
    std::set<std::pair<const dynamics::NeuronModel*, bool>> kinds;  // with whether it has double precision
    for (uint32_t p = 0; p < model.populations.size(); ++p)
      kinds.emplace(model.populations[p].neuron, network.population(p).precision.doubles);
    for (const dynamics::NeuronModel* neuron : dynamics::neuron_models()) {
      const size_t precisions = kinds.count({neuron, false}) + kinds.count({neuron, true});
      QVERIFY2(precisions >= (neuron->simulated() && !neuron->counts_spikes ? 2 : 1), neuron->name.data());
    }
    for (const dynamics::SynapseModel* synapse : dynamics::synapse_models())
      QVERIFY2(std::ranges::count(model.projections, synapse, &Projection::synapse) > 0,
               synapse->name.data());
  }

  void no_collective_is_given_device_memory() {
    QProcess job;
    job.start("mpirun", {"--allow-run-as-root", "--oversubscribe", "-n", "2", DEVICE_EXCHANGE});
    const Finished finished = wait_for(job);
    QVERIFY2(finished.status == 0, qPrintable(finished.err));
    QCOMPARE(finished.out, "allgather\nalltoall\nbruck\n");
  }

  // Both bounds hold on a machine of any speed.
  void the_start_of_cuda_is_not_counted_as_construction() {
#ifdef SLOW_DRIVER
    const QTemporaryDir folder;
    QElapsedTimer whole;
    whole.start();
    QProcess run;
    run.start("env", QStringList{"LD_LIBRARY_PATH=" SLOW_DRIVER ":" + qEnvironmentVariable("LD_LIBRARY_PATH"),
                                 qt_path(program("spikehelm")), "run", "--out", folder.path()} +
                         QProcess::splitCommand(u"cortex --scale 0.02 --duration 0 --backend auto"));
    QCOMPARE(wait_for(run).status, 0);
    const QJsonObject report = QJsonDocument::fromJson(contents(folder.filePath("report.json"))).object();
    QVERIFY(report["backend_start_s"].toDouble() >= 1);
    QVERIFY(report["construction_s"].toDouble() + report["backend_start_s"].toDouble() <=
            1e-9 * double(whole.nsecsElapsed()));
#else
    QSKIP("this build has no CUDA");
#endif
  }

  void asking_for_a_gpu_where_there_is_none_is_bad_input() {
    const Finished finished = Run("cortex --backend cuda --ranks 2").finish();
    QCOMPARE(finished.status, 2);
    QCOMPARE(finished.err.count("--backend cuda needs a GPU, but "), 1);
  }

  void falling_back_to_the_cpu_is_reported() {
    const QJsonObject report = Run("cortex --scale 0.05 --duration 1 --backend auto").report();
    QCOMPARE(report["backend"].toString(), "cpu");
    QVERIFY(QJsonDocument(report["notes"].toArray()).toJson().contains("running on the CPU, because "));
  }
};

QTEST_GUILESS_MAIN(CudaRunTest)
#include "cuda_run_test.moc"

#include <QtTest/QTest>

#include "tests/support/program.h"

using namespace spikehelm::test;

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

// Real ranks read only their own listed synapses, and notice a table that changes under them.
#include <QTest>
#include <random>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

constexpr int kNeurons = 40'000;

QByteArray random_table(int synapses) {
  std::mt19937 random(1);
  std::string table = "source,target,weight,delay\n";
  for (int i = 0; i < synapses; ++i) {
    for (const uint32_t choices : {kNeurons, kNeurons, 30}) table += std::to_string(random() % choices) + ',';
    table += "1.5\n";
  }
  return QByteArray::fromStdString(table);
}

Finished steer(const Run& run, const QString& words) {
  return spikehelm_program("steer --wait 300 " + run.folder() + " " + words);
}

}  // namespace

class ListedSynapsesTest : public QObject {
  Q_OBJECT

  QTemporaryDir files_;

  // With --placement area on two ranks, all synapses start on one rank, so a rebalance moves some.
  QString save_model(const QByteArray& table) {
    const QString toml = population("A", kNeurons, "iaf_psc_exp",
                                    "params = { I_e = 400, V_m = { uniform = { min = -70, max = -55 } } }") +
                         population("B", 10, "iaf_psc_exp") +
                         joined("A", "A", "from_file", "file = 'table.csv'");
    save(files_.filePath("table.csv"), table);
    return save(files_.filePath("model.toml"), toml.toUtf8()) + " --threads 1 ";
  }

 private slots:
  void moves_and_switches_change_no_spike() {
    const QString model = save_model(random_table(100'000)) + "--duration 20 ";
    const QString digest = Run(model + "--backend cpu").digest();
    for (const char* options : {"--backend cpu --threads 2", "--backend cuda-emulated"}) {
      const QJsonObject report = Run(model + options +
                                     R"( --ranks 2 --placement area --at "5:rebalance force" )"
                                     R"(--at "10:memory-level procedural")")
                                     .report();
      QVERIFY(report["commands"][0]["tiles_moved"].toInt() > 0);
      QCOMPARE(report["synapses"].toInteger(), 100'000);
      QCOMPARE(report["spike_digest"].toString(), digest);
    }
  }

  void no_rank_ever_holds_the_whole_list() {
#ifdef __SANITIZE_ADDRESS__
    QSKIP("resident memory would count the sanitizer's own");
#endif
    constexpr int kSynapses = 2'000'000, kBytesEach = 24;
    const auto peaks = [&](int synapses) {
      return Run(save_model(random_table(synapses)) +
                 R"(--backend cpu --ranks 4 --duration 2 --at "1:memory-level 0")")
          .report()["by_rank"]
          .toArray();
    };
    const QJsonArray without = peaks(1), with = peaks(kSynapses);
    QCOMPARE(with.size(), 4);
    for (int rank = 0; rank < 4; ++rank) {
      const qint64 added =
          with[rank]["peak_rss_bytes"].toInteger() - without[rank]["peak_rss_bytes"].toInteger();
      QVERIFY2(added < kSynapses * kBytesEach / 2, qPrintable(QString::number(added)));
    }
  }

  void a_changed_table_refuses_moves_and_nothing_else() {
    const QByteArray table = random_table(100'000);
    const QString model = save_model(table) + "--backend cpu ", path = files_.filePath("table.csv");
    Run run(model + "--ranks 2 --placement area --listen --paused");
    QCOMPARE(steer(run, "step 5").status, 0);
    const auto refusal = [&] { return steer(run, "rebalance force").json()["reason"].toString(); };

    save(path, table.chopped(2) + "6\n");
    QVERIFY(refusal().contains("table.csv: the synapses have changed since the model was loaded"));
    QFile::remove(path);
    QVERIFY(refusal().contains("table.csv: no such file"));
    QCOMPARE(steer(run, "memory-level 0").status, 0);
    QCOMPARE(steer(run, "checkpoint").status, 0);

    save(path, table);
    QVERIFY(steer(run, "rebalance force").json()["tiles_moved"].toInt() > 0);
    QCOMPARE(steer(run, "step 15").status, 0);
    QCOMPARE(steer(run, "stop").status, 0);
    const QString digest = Run(model + "--duration 20").digest();
    QCOMPARE(run.digest(), digest);
    QCOMPARE(Run("--resume " + run.file("checkpoints/step-000000000050.ckpt") + " --duration 20").digest(),
             digest);
  }
};

QTEST_GUILESS_MAIN(ListedSynapsesTest)
#include "listed_synapses_test.moc"

// Steering never changes the science: one model, seed and set of stimuli give one digest.
#include <QtTest/QTest>
#include <random>

#include "tests/support/program.h"

using namespace spikehelm::test;

namespace {

const QString kModel = R"(cortex --scale 0.1 --duration 120 --at "10:stimulate V1 current=300 duration=90" )"
                       R"(--at "33.3:stimulate 46/23E rate=9000 weight=150 duration=40" )";

}  // namespace

class DigestTest : public QObject {
  Q_OBJECT

  QString expected_;

 private slots:
  void initTestCase() {
    const QJsonObject report = Run(kModel + "--threads 1").report();
    QVERIFY(report["spikes"].toInt() > 1000);
    expected_ = report["spike_digest"].toString();
    QCOMPARE(expected_.size(), 16);
  }

  void any_configuration_data() {
    QTest::addColumn<QString>("options");
    for (const char* options :
         {"--ranks 2", "--ranks 3 --placement area", "--ranks 7 --placement round-robin", "--threads 2",
          "--threads 5", "--ranks 2 --threads 3", "--ranks 3 --exchange allgather",
          "--ranks 7 --exchange allgather", "--ranks 2 --memory-level 0", "--ranks 2 --memory-level 1",
          "--ranks 2 --memory-level 3", "--ranks 3 --memory-level procedural", "--simd scalar",
          "--record none"}) {
      QTest::newRow(options) << options;
    }
  }
  void any_configuration() {
    QFETCH(QString, options);
    QCOMPARE(Run(kModel + options).digest(), expected_);
  }

  void the_microcircuit_too() {
    const QString model = "microcircuit --scale 0.03 --duration 40 ";
    const QString digest = Run(model + "--threads 1").digest();
    QCOMPARE(Run(model +
                 R"(--ranks 3 --placement area --at "9:rebalance force" --at "20:memory-level procedural" )"
                 R"(--at "30:memory-level 3")")
                 .digest(),
             digest);
  }

  void split_tiles_change_no_spike_and_a_resumed_run_keeps_them() {
    QTemporaryDir folder;
    const QString every_kind = contents(qt_path(source_path("scripts/lib/every-kind.toml")));
    QFile file(folder.filePath("model.toml"));
    QVERIFY(file.open(QIODevice::WriteOnly));
    file.write(QString(every_kind).replace("\nneuron = ", "\ntile_size = 512\nneuron = ").toUtf8());
    file.close();
    const QString model = file.fileName() + R"( --threads 1 --duration 30 --at "8:scale exp all 0.7" )";
    const QJsonObject whole = Run(model).report();
    Run split(model +
              R"(--largest-tile 64 --ranks 3 --placement area --at "5:rebalance force" --at 12:checkpoint )"
              R"(--at "15:memory-level procedural" --at "25:rewind 20")");
    const QJsonObject report = split.report();
    for (const char* key : {"spike_digest", "spikes", "synapses"}) QCOMPARE(report[key], whole[key]);
    for (const char* options : {"--memory-level 2", "--memory-level procedural"})
      QCOMPARE(Run(model + "--largest-tile 128 --backend cuda-emulated " + options).report()["spike_digest"],
               whole["spike_digest"]);
    const QString resume = "--resume " + split.folder();
    QCOMPARE(Run(resume + " --ranks 2").report()["spike_digest"], whole["spike_digest"]);
    QVERIFY(Run(resume + " --largest-tile 256").finish().err.contains("--largest-tile cannot change"));
    QCOMPARE(Run(model + "--largest-tile 100").finish().status, 2);
  }

  // Few targets with many inputs each have several delays in one piece of a row.
  void edits_reach_pieces_that_are_partly_delivered() {
    const QString model =
        R"(microcircuit --scale 0.02 --threads 1 --duration 30 --at "7.1:scale L4E L23E 0.5" )"
        R"(--at "12.2:scale all all 1.1" --at "20.3:scale L4I L4E 1.3" )";
    QCOMPARE(Run(model).digest(), Run(model + "--memory-level procedural").digest());
  }

  void random_steering() {
    const QStringList commands = {
        "rebalance force", "rebalance force",    "rebalance",      "memory-level 0",
        "memory-level 1",  "memory-level 2",     "memory-level 3", "memory-level procedural",
        "exchange p2p",    "exchange allgather", "status",         "step 0.7",
        "speed 50",        "speed max"};
    std::mt19937 random(7);
    for (const int ranks : {2, 3, 4, 7}) {
      QString options = QString("--ranks %1 --threads %2 --placement area").arg(ranks).arg(1 + random() % 2);
      for (int i = 0; i < 16; ++i) {
        options += QString(R"( --at "%1:%2")")
                       .arg(double(random() % 1200) / 10)
                       .arg(commands[qsizetype(random() % commands.size())]);
      }
      // The slow rank makes sure that there is something to even out.
      options += R"( --at "40:slow-rank 1 5" --at "60:rebalance force" --at "60.1:slow-rank 1 1")";
      const QJsonObject report = Run(kModel + options).report();
      QVERIFY2(report["spike_digest"].toString() == expected_, qPrintable(options));
      int moved = 0;
      for (const auto& outcome : report["commands"].toArray()) {
        QCOMPARE(outcome.toObject()["status"].toString(), "applied");
        moved += outcome.toObject()["tiles_moved"].toInt();
      }
      QVERIFY(moved > 0);
    }
  }

  void another_seed_or_stimulus_gives_another_digest() {
    QVERIFY(Run(kModel + "--seed 2").digest() != expected_);
    QVERIFY(Run(kModel + R"(--at "50:stimulate MT current=100 duration=5")").digest() != expected_);
  }

  void a_command_log_repeats_a_run() {
    Run first(kModel + R"(--ranks 2 --at "40:memory-level 0")");
    QCOMPARE(first.digest(), expected_);
    QCOMPARE(Run("cortex --scale 0.1 --duration 120 --commands " + first.file("commands.log")).digest(),
             expected_);
  }
};

QTEST_GUILESS_MAIN(DigestTest)
#include "digest_test.moc"

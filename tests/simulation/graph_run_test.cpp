#include <QtTest/QTest>
#include <set>

#include "engine/protocol/message.h"
#include "engine/protocol/recording.h"
#include "tests/support/program.h"

using namespace spikehelm;
using namespace spikehelm::test;

class GraphRunTest : public QObject {
  Q_OBJECT

 private slots:
  void both_executors_give_one_digest() {
    const QString model = "cortex --scale 0.2 --duration 100 --backend cpu --record none ";
    const QString expected = Run(model).digest();
    for (const QString executor : {"in-order", "out-of-order"}) {
      QCOMPARE(
          Run(model + "--ranks 3 --threads 2 --placement area --at \"20:rebalance force\" --executor " +
              executor +
              " --at \"40:exchange allgather\" --at \"60:memory-level procedural\" --at \"80:exchange p2p\"")
              .digest(),
          expected);
    }
  }

  void steady_steps_allocate_nothing() {
    for (const QString setting : {"p2p 2", "allgather procedural", "alltoall 2", "bruck 2"}) {
      QProcess job;
      job.start("mpirun",
                QStringList{"--allow-run-as-root", "--oversubscribe", "-n", "2", COUNT_ALLOCATIONS} +
                    setting.split(' '));
      const Finished finished = wait_for(job);
      QVERIFY2(finished.status == 0, qPrintable(finished.err));
      QCOMPARE(finished.json()["steady"].toInt(-1), 0);
    }
  }

  void the_timeline_holds_real_instructions_in_the_order_of_their_dependencies() {
    Run run(
        "cortex --scale 0.2 --duration 100 --backend cpu --ranks 3 --placement round-robin "
        "--at \"50:rebalance sfc force\"");
    run.report();
    std::set<std::string> kinds;
    int messages = 0;
    uint64_t sampled = 0;
    RecordingReader recording(run.file("telemetry.rec").toStdString());
    while (const std::optional<Frame> frame = recording.next()) {
      for (const InstructionSpan& span : frame->instructions) {
        kinds.insert(span.kind);
        QVERIFY(span.begin_s > 0 && span.begin_s <= span.end_s && span.end_s <= frame->clock_s + 1);
      }
      for (const Dependency& edge : frame->dependencies) {
        const InstructionSpan &before = frame->instructions.at(edge.before),
                              &after = frame->instructions.at(edge.after);
        if (before.rank == after.rank) {
          QVERIFY(before.end_s <= after.begin_s);
        } else {
          QVERIFY(before.begin_s <= after.end_s && before.bytes == after.bytes);
          ++messages;
        }
      }
      uint64_t slowest = 0;
      for (const RankSample& rank : frame->ranks) {
        QVERIFY(rank.wait_s <= rank.exchange_s && rank.sampled_s <= frame->sampled_peak_s * 1.000001);
        slowest += rank.slowest_windows;
      }
      QCOMPARE(slowest, frame->sampled_windows);
      sampled += slowest;
    }
    QCOMPARE(kinds.size(), size_t{11});
    QVERIFY(kinds.contains("await-send"));
    QVERIFY(messages > 30 && sampled > 5);
  }
};

QTEST_GUILESS_MAIN(GraphRunTest)
#include "graph_run_test.moc"

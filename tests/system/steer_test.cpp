// Live steering of real ranks through the real relay.
#include <QtTest/QTest>
#include <csignal>
#include <random>

#include "tests/support/program.h"

using namespace spikehelm::test;

namespace {

const QString kModel = "cortex --scale 0.1 ";

Finished steer(const Run& run, const QString& words) {
  return spikehelm_program("steer " + run.folder() + " " + words);
}

bool listening(const Run& run) { return QFile::exists(run.file("connection.json")); }

}  // namespace

class SteerTest : public QObject {
  Q_OBJECT

 private slots:
  void every_command_works_while_paused() {
    Run run(kModel + "--ranks 3 --placement area --listen --paused");
    QCOMPARE(spikehelm_program("steer --wait 300 " + run.folder() + " status").status, 0);
    QCOMPARE(spikehelm_program("steer --wait 0.1 " + run.file("absent") + " status").status, 2);
    QCOMPARE(QFile::permissions(run.file("connection.json")) & (QFile::ReadGroup | QFile::ReadOther),
             QFile::Permissions());
    QCOMPARE(steer(run, "status").json()["paused"].toBool(), true);
    QCOMPARE(steer(run, "stimulate V1 current=300 duration=500").status, 0);
    QCOMPARE(steer(run, "slow-rank 1 4").status, 0);  // or the ranks' times might happen to be even
    QCOMPARE(steer(run, "step 80.1").json()["time_ms"].toDouble(), 80.1);

    const QJsonObject moved = steer(run, "rebalance knapsack force").json();
    QVERIFY(moved["tiles_moved"].toInt() > 0);
    QVERIFY(moved["efficiency_predicted"].toDouble() > moved["efficiency_before"].toDouble());
    QCOMPARE(steer(run, "memory-level procedural").status, 0);
    QCOMPARE(steer(run, "exchange allgather").status, 0);
    QCOMPARE(steer(run, "checkpoint").json()["file"].toString(), "checkpoints/step-000000000801.ckpt");
    const Finished refused = steer(run, "stimulate V99 current=1 duration=1");
    QCOMPARE(refused.status, 2);
    QVERIFY(refused.json()["reason"].toString().contains("V99"));

    QCOMPARE(steer(run, "step 19.9").status, 0);
    const QJsonObject status = steer(run, "status").json();
    QCOMPARE(status["time_ms"].toDouble(), 100.0);
    QCOMPARE(status["memory_level"].toString(), "procedural");
    QCOMPARE(status["exchange"].toString(), "allgather");
    QVERIFY(status["paused"].toBool() && status["rss_bytes"].toDouble() > 0);
    QCOMPARE(steer(run, "stop").status, 0);

    const QJsonObject plain =
        Run(kModel + R"(--duration 100 --at "0:stimulate V1 current=300 duration=500")").report();
    QCOMPARE(run.report()["spike_digest"], plain["spike_digest"]);
    QCOMPARE(status["spikes"], plain["spikes"]);
    QCOMPARE(steer(run, "status").status, 1);
  }

  void random_live_steering_and_a_lost_relay_change_no_spike() {
    const QStringList commands = {"rebalance force",
                                  "memory-level 0",
                                  "memory-level 3",
                                  "memory-level procedural",
                                  "exchange allgather",
                                  "exchange p2p",
                                  "speed 0.05",
                                  "speed 0.2",
                                  "stimulate V2 rate=8000 weight=120 duration=60",
                                  "stimulate FEF current=250 duration=90"};
    Run run(kModel + R"(--ranks 4 --placement area --listen --at "0:speed 0.2")");
    QTRY_VERIFY_WITH_TIMEOUT(listening(run), kPatienceMs);
    std::mt19937 random(11);
    for (int i = 0; i < 14; ++i) {
      const Finished answer = steer(run, commands[qsizetype(random() % commands.size())]);
      QVERIFY2(answer.status == 0, qPrintable(answer.err));
    }
    kill(QJsonDocument::fromJson(contents(run.file("connection.json")))["pid"].toInt(), SIGKILL);
    QTRY_COMPARE_WITH_TIMEOUT(steer(run, "status").status, 0, kPatienceMs);
    run.process().terminate();
    const QJsonObject report = run.report();

    QByteArray stimuli;
    for (const QByteArray& line : contents(run.file("commands.log")).split('\n')) {
      if (line.contains("stimulate")) stimuli += line + '\n';
    }
    QVERIFY(!stimuli.isEmpty());
    const QString again = QString("--duration %1 --commands %2")
                              .arg(report["duration_ms"].toDouble(), 0, 'f', 1)
                              .arg(save(run.file("stimuli.log"), stimuli));
    QCOMPARE(Run(kModel + again).digest(), report["spike_digest"].toString());
  }
};

QTEST_GUILESS_MAIN(SteerTest)
#include "steer_test.moc"

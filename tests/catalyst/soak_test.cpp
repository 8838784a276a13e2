// A short soak: real ranks and their relay, under the crowd of crowd.cpp.
#include <QTest>

#include "tests/support/program.h"

using namespace spikehelm::test;

namespace {

QJsonObject next_line(QProcess& process) {
  while (!process.canReadLine()) {
    if (!process.waitForReadyRead(kPatienceMs))
      throw std::runtime_error("the crowd failed: " + process.readAllStandardError().toStdString());
  }
  return QJsonDocument::fromJson(process.readLine()).object();
}

}  // namespace

class SoakTest : public QObject {
  Q_OBJECT

 private slots:
  void thirty_unruly_viewers_and_random_steering_change_no_spike() {
    const QString model = "cortex --scale 0.1 --threads 1 ";
    Run run(model + R"(--ranks 3 --placement area --listen --paused --at "0:speed 0.2")");
    QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(run.file("watch.json")), kPatienceMs);
    const QByteArray first_relay = contents(run.file("connection.json"));
    QProcess crowd;
    crowd.start(qt_path(program("spikehelm-crowd")), {run.folder(), "9", "5", "40"});
    QCOMPARE(next_line(crowd)["watching_at_once"].toInt(), 30);

    const QJsonObject counts = next_line(crowd);
    QCOMPARE(counts["watching_at_once"].toInt(), 30);
    for (const char* what : {"froze", "died", "nonsense"}) QVERIFY2(counts[what].toInt() > 5, what);
    for (const char* verb : {"rebalance", "memory-level", "exchange", "pause", "checkpoint"})
      QVERIFY2(counts[verb].toInt() > 0, verb);
    QCOMPARE(contents(run.file("connection.json")), first_relay);

    QCOMPARE(spikehelm_program("steer " + run.folder() + " stop").status, 0);
    const QJsonObject report = run.report(), last = next_line(crowd);
    QCOMPARE(last["saw_the_end"].toInt(), 27);  // three stay frozen
    QCOMPARE(last["frames_out_of_order"].toInt(-1), 0);
    QCOMPARE(last["dropped"].toInt(), 0);
    QCOMPARE(wait_for(crowd).status, 0);

    QVERIFY(report["spikes"].toInt() > 0);
    const QString duration = QString::number(report["duration_ms"].toDouble(), 'f', 1);
    QCOMPARE(report["spike_digest"].toString(), Run(model + "--duration " + duration).digest());
  }
};

QTEST_GUILESS_MAIN(SoakTest)
#include "soak_test.moc"

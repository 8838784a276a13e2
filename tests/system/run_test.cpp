// `spikehelm run` as a user meets it: its report, its refusals and its end.
#include <QtTest/QTest>
#include <csignal>

#include "tests/system/processes.h"

using namespace spikehelm::test;

namespace {

const QString kSmall = "cortex --scale 0.05 ";

bool has_stepped(const Run& run) { return contents(run.file("commands.log")).contains("status"); }

}  // namespace

class RunTest : public QObject {
  Q_OBJECT

 private slots:
  void the_report_leaves_the_warm_up_out_of_rates_but_not_out_of_the_digest() {
    const QJsonObject whole = Run(kSmall + "--duration 300").report();
    const QJsonObject first = Run(kSmall + "--duration 100").report();
    const QJsonObject warmed = Run(kSmall + "--warmup 100 --duration 200 --ranks 2").report();
    QCOMPARE(warmed["spike_digest"], whole["spike_digest"]);
    double spikes = 0;
    for (const auto& entry : warmed["populations"].toArray()) {
      spikes += entry.toObject()["rate_hz"].toDouble() * entry.toObject()["neurons"].toDouble() * 0.2;
    }
    QCOMPARE(qRound(spikes), whole["spikes"].toInt() - first["spikes"].toInt());
    for (const char* key :
         {"format", "synapses", "construction_s", "real_time_factor", "load_balance", "peak_rss_bytes"}) {
      QVERIFY2(warmed[key].toDouble() > 0, key);
    }
    QVERIFY(Run(kSmall + "--duration 0").report()["real_time_factor"].isNull());
  }

  void a_command_refused_during_the_run_is_only_reported() {
    const QJsonArray outcomes =
        Run(kSmall + R"(--duration 20 --at 5:pause --at "6:step 0.001" --at 7:status --at 99:status)")
            .report()["commands"]
            .toArray();
    QCOMPARE(outcomes.size(), 4);
    QVERIFY(outcomes[0]["reason"].toString().contains("--listen"));
    QCOMPARE(outcomes[1]["status"].toString(), "refused");
    QCOMPARE(outcomes[2]["time_ms"].toDouble(), 7.0);
    QVERIFY(outcomes[3]["reason"].toString().contains("ended at 20 ms"));
  }

  void bad_input_data() {
    QTest::addColumn<QString>("words");
    QTest::addColumn<QString>("message");
    QTest::newRow("model") << "cortx --ranks 3"
                           << "cortex";
    QTest::newRow("option") << "cortex --rank 2"
                            << "did you mean '--ranks'";
    QTest::newRow("ranks") << "cortex --ranks 0"
                           << "--ranks";
    QTest::newRow("seed") << "cortex --seed -1"
                          << "--seed";
    QTest::newRow("duration") << "cortex --duration nan"
                              << "--duration";
    QTest::newRow("level") << "cortex --memory-level 9"
                           << "memory level";
    QTest::newRow("at") << "cortex --at pause"
                        << "MS:COMMAND";
    QTest::newRow("area") << R"(cortex --ranks 2 --at "1:stimulate V99 current=1 duration=1")"
                          << "'V99'";
    QTest::newRow("data") << "multi-area --data /nonexistent --ranks 2"
                          << "/nonexistent";
    QTest::newRow("memory") << "microcircuit --memory-limit 200MiB --ranks 2"
                            << "the limit is 200 MiB";
    QTest::newRow("paused") << "cortex --paused"
                            << "--listen";
  }
  void bad_input() {
    QFETCH(QString, words);
    QFETCH(QString, message);
    Run run(words);
    const Finished finished = run.finish();
    QCOMPARE(finished.status, 2);
    QVERIFY2(finished.err.contains(message) && finished.err.count('\n') == 1, qPrintable(finished.err));
    QVERIFY(!QFile::exists(run.folder()));
    QVERIFY(processes_of(run.folder()).isEmpty());
  }

  void an_earlier_run_is_replaced_only_by_force() {
    Run first(kSmall + "--duration 5");
    first.report();
    const QByteArray report = contents(first.file("report.json"));
    const QString again = "run " + kSmall + "--duration 6 --out " + first.folder();
    QCOMPARE(spikehelm_program(again).status, 2);
    QCOMPARE(contents(first.file("report.json")), report);
    QCOMPARE(spikehelm_program(again + " --force").status, 0);
    QVERIFY(contents(first.file("report.json")) != report);
  }

  void a_renamed_program_starts_itself_as_the_ranks() {
    const QTemporaryDir folder;
    const QString renamed = folder.filePath("spikehelm-old");
    QVERIFY(QFile::copy(qt_path(program("spikehelm")), renamed));
    const QString words = kSmall + "--duration 20 --ranks 2";
    QProcess process;
    process.start(renamed, QProcess::splitCommand("run " + words) << "--out" << folder.filePath("run"));
    const Finished finished = wait_for(process);
    QVERIFY2(finished.status == 0, qPrintable(finished.err));
    QVERIFY(contents(folder.filePath("run/report.json")).contains(Run(words).digest().toUtf8()));
  }

  void a_signal_ends_the_run_in_order() {
    for (const char* ranks : {"1", "3"}) {
      Run run(kSmall + "--duration 1e9 --at 1:status --ranks " + ranks);
      QTRY_VERIFY_WITH_TIMEOUT(has_stepped(run), kPatienceMs);
      kill(pid_t(run.process().processId()), SIGINT);
      QCOMPARE(run.report()["ended_by"].toString(), "signal");
    }
  }

  void the_multi_area_model_has_the_counts_and_rate_of_nest() {
    const QString data = qt_path(data_path("multi-area-model"));
    if (!QFile::exists(data)) QSKIP("the multi-area data are absent; set SPIKEHELM_DATA");
    const QJsonObject report =
        Run("multi-area --scale 0.01 --indegree-scale 0.01 --warmup 500 --duration 2000 --threads 1 --data " +
            data)
            .report();
    QCOMPARE(report["neurons"].toInt(), 41'174);
    QCOMPARE(report["synapses"].toInt(), 2'409'156);
    QVERIFY(std::abs(report["rate_hz"].toDouble() / 12.26 - 1) < 0.1);
  }
};

QTEST_GUILESS_MAIN(RunTest)
#include "run_test.moc"

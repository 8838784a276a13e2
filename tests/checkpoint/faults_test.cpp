// Signals, kills, dead ranks, full disks and time limits.
#include <QtTest/QTest>
#include <csignal>
#include <random>
#include <thread>

#include "tests/checkpoint/runs.h"
#include "tests/system/processes.h"

using namespace spikehelm::test;

namespace {

const QString kSmall = "cortex --scale 0.05 --threads 1 ";
const QString kEndless = kSmall + "--duration 1e9 --at 1:status ";

bool has_stepped(const QString& folder) { return contents(folder + "/commands.log").contains("status"); }

int id_of(Run& run) { return static_cast<int>(run.process().processId()); }

QString as_long_as(const QJsonObject& report) {
  return "--duration " + QString::number(report["duration_ms"].toDouble(), 'f', 1);
}

// Returns with the writer stopped while its checkpoint is half written.
bool catch_in_a_write(const Run& run, int writer) {
  const QString partial = run.file("checkpoints/writing.partial");
  for (const QDeadlineTimer deadline(kPatienceMs); !deadline.hasExpired();) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    if (!QFile::exists(partial)) continue;
    kill(writer, SIGSTOP);
    while (!contents(QString("/proc/%1/stat").arg(writer)).contains(") T") && !deadline.hasExpired())
      std::this_thread::yield();
    if (QFile::exists(partial)) return true;
    kill(writer, SIGCONT);
  }
  return false;
}

Finished run_script(const QString& program_name, const QStringList& arguments) {
  QProcess process;
  process.start(program_name, arguments);
  return wait_for(process);
}

}  // namespace

class FaultsTest : public QObject {
  Q_OBJECT

 private slots:
  void a_signal_to_any_one_process_writes_a_checkpoint() {
    Run run(kEndless + "--ranks 3");
    QTRY_VERIFY_WITH_TIMEOUT(has_stepped(run.folder()), kPatienceMs);
    const auto logged = [&] { return contents(run.file("commands.log")).count(":checkpoint"); };
    for (const int process :
         {process_of_rank(run.folder(), 2), process_of_rank(run.folder(), 0), id_of(run)}) {
      const qsizetype before = logged();
      QTest::qWait(100);  // a signal right after a checkpoint counts as served by it
      kill(process, SIGUSR1);
      QTRY_VERIFY_WITH_TIMEOUT(logged() > before, kPatienceMs);
    }
    kill(process_of_rank(run.folder(), 1), SIGTERM);
    const Finished finished = run.finish();
    QVERIFY2(finished.status == 0 && finished.err.contains("run --resume"), qPrintable(finished.err));
    const QJsonObject report = report_in(run.folder());
    QCOMPARE(report["ended_by"].toString(), "signal");

    const QString end = QString("--duration %1 ").arg(report["duration_ms"].toDouble() + 20, 0, 'f', 1);
    Run resumed(end + "--resume " + run.folder());
    QCOMPARE(resumed.report()["resumed_from_ms"], report["duration_ms"]);
    QCOMPARE(science(resumed.report()), science(Run(kSmall + end).report()));
  }

  void twenty_kills_lose_nothing() {
    QString words = kSmall + "--record-voltage V1/4E:0-1 ";
    for (int ms = 3; ms < 2000; ms += 37)
      words += QString(R"(--at "%1:stimulate V%2 rate=2000 weight=70 duration=25" )").arg(ms).arg(1 + ms % 2);
    std::mt19937 random(20);
    std::unique_ptr<Run> survivor;  // the last with a checkpoint
    for (int life = 0; life < 20; ++life) {
      const int ranks = life % 4 == 1 ? 2 + static_cast<int>(random() % 2) : 1;
      auto run = std::make_unique<Run>(
          QString("--ranks %1 ").arg(ranks) +
          (survivor ? "--resume " + survivor->folder() : words + "--duration 1e9 --checkpoint-every 3.1"));
      // Every fifth dies as it starts, and every third of the others in the middle of a checkpoint.
      const bool early = life % 5 == 4 && ranks == 1;
      if (early) QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(run->file("journal.bin")), kPatienceMs);
      if (!early) QTRY_VERIFY_WITH_TIMEOUT(checkpoints_in(run->folder()).size() >= 2, kPatienceMs);
      std::this_thread::sleep_for(std::chrono::microseconds(early ? 0 : random() % 60'000));
      const bool in_a_write = !early && life % 3 == 0;
      const int rank = in_a_write ? 0 : static_cast<int>(random() % ranks);
      const int victim = ranks == 1 ? id_of(*run) : process_of_rank(run->folder(), rank);
      if (in_a_write) QVERIFY(catch_in_a_write(*run, victim));
      kill(victim, SIGKILL);
      QVERIFY(run->finish().status != 0);
      QTRY_VERIFY_WITH_TIMEOUT(processes_of(run->folder()).isEmpty(), kPatienceMs);
      if (!checkpoints_in(run->folder()).isEmpty()) survivor = std::move(run);
    }
    const double reached_ms = checkpoints_in(survivor->folder()).last().mid(5, 12).toDouble() / 10;
    QVERIFY(reached_ms > 40);
    const QString end = QString("--duration %1 ").arg(reached_ms + 30, 0, 'f', 1);
    Run last(end + "--resume " + survivor->folder()), undisturbed(words + end);
    QCOMPARE(science(last.report()), science(undisturbed.report()));
    for (const char* format : {"csv", "voltages"})
      QCOMPARE(exported(last.folder(), format), exported(undisturbed.folder(), format));
  }

  void a_dead_rank_ends_the_job_and_what_was_written_stays_readable() {
    Run run(kEndless + "--ranks 3 --at 30:checkpoint");
    QTRY_VERIFY_WITH_TIMEOUT(!checkpoints_in(run.folder()).isEmpty(), kPatienceMs);
    QVERIFY(spikehelm_program("recover " + run.folder()).err.contains("another run is using"));
    kill(process_of_rank(run.folder(), 1), SIGKILL);
    const Finished finished = run.finish();
    QCOMPARE(finished.status, 1);
    QVERIFY2(finished.err.contains("the engine died"), qPrintable(finished.err));
    QTRY_VERIFY_WITH_TIMEOUT(processes_of(run.folder()).isEmpty(), 30'000);

    const QByteArray released = contents(qt_path(source_path("tests/fixtures/format-1/spikes.h5")));
    save(run.file("spikes.h5"), released.left(3000));  // as a kill of an earlier version could leave it
    const Finished damaged = spikehelm_program("export " + run.folder() + " --format csv --partial");
    QVERIFY2(damaged.status == 2 && damaged.err.contains("spikehelm recover"), qPrintable(damaged.err));
    const Finished recovered = spikehelm_program("recover " + run.folder());
    QCOMPARE(recovered.status, 0);
    const QString end_ms = recovered.out.section(' ', -2, -2);
    QVERIFY2(end_ms.toDouble() >= 30, qPrintable(recovered.out));
    Run undisturbed(kSmall + "--duration " + end_ms);
    undisturbed.report();
    QCOMPARE(exported(run.folder(), "csv --partial"), exported(undisturbed.folder(), "csv"));
    QVERIFY(spikehelm_program("recover " + undisturbed.folder()).err.contains("ended in order"));
  }

  void a_full_disk_ends_the_job_and_the_run_resumes_elsewhere() {
    const QTemporaryDir parent;
    const QString disk = parent.filePath("disk"), kept = parent.filePath("kept");
    QDir().mkdir(disk);
    const auto on_small_disk = [&](const QString& script) {
      return run_script("unshare", {"--map-root-user", "--mount", "sh", "-c",
                                    R"(mount -t tmpfs -o size=3m none "$1" || exit 77; )" + script,
                                    qt_path(program("spikehelm")), disk, kept});
    };
    if (on_small_disk("true").status != 0) QSKIP("this user cannot mount a small disk in a namespace");
    const Finished finished =
        on_small_disk(R"("$0" run )" + kEndless + R"(--ranks 3 --at 20:checkpoint )" +
                      R"(--out "$1/run"; status=$?; cp -r "$1/run" "$2"; exit $status)");
    QVERIFY2(finished.status == 1 && finished.err.contains("cannot be written: No space left on device"),
             qPrintable(finished.err));
    QCOMPARE(finished.err.count("spikehelm: "), 1);
    Run resumed("--duration 40 --resume " + kept), undisturbed(kSmall + "--duration 40");
    QCOMPARE(science(resumed.report()), science(undisturbed.report()));
    const QString written = exported(kept, "csv --partial");
    QCOMPARE(spikehelm_program("recover " + kept).status, 0);
    const QString recovered = exported(kept, "csv --partial"), whole = exported(undisturbed.folder(), "csv");
    QVERIFY(recovered.startsWith(written) && recovered.count('\n') > 10);
    QVERIFY(recovered.startsWith(whole) || whole.startsWith(recovered));
  }

  void a_checkpoint_that_cannot_be_written_is_refused_and_the_run_goes_on() {
    Run run(kEndless + "--ranks 2");
    QTRY_VERIFY_WITH_TIMEOUT(has_stepped(run.folder()), kPatienceMs);
    save(run.file("checkpoints"), "a file in the folder's place");
    kill(id_of(run), SIGUSR1);
    QTRY_VERIFY_WITH_TIMEOUT(contents(run.file("commands.log")).contains("refused 'checkpoint'"),
                             kPatienceMs);
    kill(id_of(run), SIGINT);
    const Finished finished = run.finish();
    QVERIFY2(finished.status == 1 && finished.err.contains("without its checkpoint"),
             qPrintable(finished.err));
    const QJsonObject report = report_in(run.folder());
    QCOMPARE(science(report), science(Run(kSmall + as_long_as(report)).report()));
  }

  // The test plays Slurm's part: it signals the batch shell, and starts it again when it asks for that.
  void the_slurm_example_requeues_and_resumes() {
    const QTemporaryDir parent;
    const QString folder = parent.filePath("my run"), asked = parent.filePath("scontrol.asked");
    QFile::setPermissions(save(parent.filePath("scontrol"), "#!/bin/sh\necho \"$@\" >>\"$0.asked\"\n"),
                          QFile::ReadOwner | QFile::ExeOwner);
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("PATH", parent.path() + ":" + qt_path(program("")) + ":" + environment.value("PATH"));
    environment.insert("SLURM_JOB_ID", "17");
    environment.insert("SLURM_NTASKS", "2");
    environment.insert("OMPI_MCA_ras", "^slurm");
    environment.insert("OMPI_MCA_plm", "^slurm");
    const QString words = kSmall + R"(--duration 300 --at "1:stimulate V1 current=200 duration=250" )";
    const auto submit = [&](QProcess& job) {
      job.setProcessEnvironment(environment);
      job.start(
          qt_path(source_path("examples/slurm-job.sh")),
          QStringList{folder} << QProcess::splitCommand(words + R"(--at "2:speed 0.001" --at 2:status)"));
    };
    QProcess first, second;
    submit(first);
    QTRY_VERIFY_WITH_TIMEOUT(has_stepped(folder + "/part-1"), kPatienceMs);
    kill(static_cast<int>(first.processId()), SIGUSR1);
    QCOMPARE(wait_for(first).status, 0);
    QCOMPARE(contents(asked), "requeue 17\n");
    submit(second);
    QCOMPARE(wait_for(second).status, 0);
    QCOMPARE(contents(asked), "requeue 17\n");
    QVERIFY(report_in(folder + "/part-2").contains("resumed_from_ms"));
    QCOMPARE(science(report_in(folder + "/part-2")), science(Run(words).report()));
  }
};

QTEST_GUILESS_MAIN(FaultsTest)
#include "faults_test.moc"

// Kills whole jobs at random moments. $SPIKEHELM_KILLS sets how many, and $SPIKEHELM_KILL_SEED the seed.
// CTest stops a test after ten minutes, so a long series needs several seeds, or the program started by hand.
#include <QtTest/QTest>
#include <csignal>
#include <random>
#include <thread>

#include "engine/protocol/recording.h"
#include "tests/checkpoint/runs.h"
#include "tests/system/processes.h"

using namespace spikehelm::test;

namespace {

const QString kModel =
    "cortex --scale 0.05 --threads 1 --duration 200 --record-voltage V1/4E:0-1 --record-voltage V2/23E:3 ";
constexpr int kRecorded = 3;

// A kill comes up to `spread_us` after this file has appeared.
struct Phase {
  const char *name, *file;
  int spread_us;
  bool after_some_checkpoints = false;
};

constexpr std::array kPhases = {Phase{"start", "", 3000}, Phase{"construction", "commands.log", 30'000},
                                Phase{"run", "checkpoints", 100'000, true},
                                Phase{"checkpoint", "checkpoints/writing.partial", 3000, true},
                                Phase{"results", "spikes.h5.partial", 30'000}};

int setting(const char* variable, int otherwise) {
  return qEnvironmentVariableIsSet(variable) ? qEnvironmentVariableIntValue(variable) : otherwise;
}

// False if the run was over first.
bool kill_job(Run& run, const Phase& phase, int checkpoints, std::chrono::microseconds delay) {
  const QString report = run.file("report.json");
  const QDeadlineTimer deadline(kPatienceMs);
  const auto wait_until = [&](const auto& done) {
    while (!done() && !QFile::exists(report) && !deadline.hasExpired())
      std::this_thread::sleep_for(std::chrono::microseconds(100));
  };
  wait_until([&] { return QFile::exists(run.folder()); });
  QList<int> job = processes_of(run.folder());
  if (phase.after_some_checkpoints && checkpoints > 0) {
    const QString name = QString::asprintf("step-%012d.ckpt", 300 * checkpoints);
    wait_until([&] {
      return checkpoints_in(run.folder()).value(0) >= name || QFile::exists(run.file("checkpoints/" + name));
    });
  }
  wait_until([&] { return QFile::exists(run.file(phase.file)); });
  std::this_thread::sleep_for(delay);
  if (QFile::exists(report)) return false;
  for (; !job.isEmpty(); job = processes_of(run.folder())) {
    for (const int process : job) kill(process, SIGKILL);
  }
  run.finish();
  return !QFile::exists(report);
}

double last_frame_ms(const QString& recording) {
  double end_ms = 0;
  for (spikehelm::RecordingReader reader(recording.toStdString()); const auto frame = reader.next();)
    end_ms = frame->end_ms;
  return end_ms;
}

}  // namespace

class KillsTest : public QObject {
  Q_OBJECT

  QTemporaryDir leftovers_;
  Run undisturbed_{kModel};
  QString spikes_, voltages_;

 private slots:
  void initTestCase() {
    QVERIFY(undisturbed_.report()["spikes"].toInt() > 1000);
    spikes_ = exported(undisturbed_.folder(), "csv");
    voltages_ = exported(undisturbed_.folder(), "voltages");
    // A killed Open MPI does not remove its own files.
    for (const char* variable : {"OMPI_MCA_orte_tmpdir_base", "OMPI_MCA_btl_vader_backing_directory"})
      qputenv(variable, leftovers_.path().toUtf8());
  }

  void the_folder_opens_whole_and_resumes_data() {
    QTest::addColumn<int>("number");
    for (int number = 0; number < setting("SPIKEHELM_KILLS", kPhases.size()); ++number)
      QTest::addRow("%d in the %s", number, kPhases[number % kPhases.size()].name) << number;
  }
  void the_folder_opens_whole_and_resumes() {
    QFETCH(const int, number);
    const Phase& phase = kPhases[number % kPhases.size()];
    std::seed_seq seed{setting("SPIKEHELM_KILL_SEED", 1), number};
    std::mt19937 random(seed);
    const auto ranks = [&] { return QString("--ranks %1 ").arg(1 + random() % 3); };
    std::optional<Run> run;
    for (int attempt = 0;; ++attempt) {
      QVERIFY2(attempt < 20, "every run was over before the kill");
      run.emplace(kModel + ranks() + "--checkpoint-every 30");
      const int checkpoints = static_cast<int>(random() % 6);
      if (kill_job(*run, phase, checkpoints,
                   std::chrono::microseconds(random() % phase.spread_us >> attempt)))
        break;
    }
    const QString folder = run->folder(), recording = run->file("telemetry.rec");
    if (!QFile::exists(run->file("journal.bin"))) {  // the folder was still being made
      QVERIFY(!QFile::exists(recording) && checkpoints_in(folder).isEmpty());
      return;
    }

    const QJsonObject compared =
        spikehelm_program("compare --partial --json " + folder + " " + undisturbed_.folder()).json();
    QVERIFY(compared["verdict"] == "same_while_both_last" || compared["verdict"] == "identical");
    QCOMPARE(compared["compared"], "spikes");
    const double end_ms = compared["a"]["end_ms"].toDouble();
    if (QFile::exists(recording)) {
      QVERIFY(end_ms >= last_frame_ms(recording));
      exported(folder, "trace --partial");
    }
    const QString spikes = exported(folder, "csv --partial"),
                  voltages = exported(folder, "voltages --partial");
    QVERIFY(spikes_.startsWith(spikes) && voltages_.startsWith(voltages));
    QCOMPARE(spikes.count('\n') - 1, compared["a"]["spikes"].toInteger());
    QCOMPARE(voltages.count('\n') - 1, kRecorded * qRound(end_ms * 10));
    qInfo(
        "whole up to %g ms, with: %s", end_ms,
        qPrintable((QDir(folder).entryList({"*.h5*"}) + QDir(folder + "/checkpoints").entryList(QDir::Files))
                       .join(' ')));

    if (!checkpoints_in(folder).isEmpty()) {
      Run resumed(ranks() + "--checkpoint-every 1000 --resume " + folder);
      QCOMPARE(science(resumed.report()), science(undisturbed_.report()));
      QVERIFY(exported(resumed.folder(), "csv") == spikes_ &&
              exported(resumed.folder(), "voltages") == voltages_);
    }
    QCOMPARE(spikehelm_program("recover " + folder).status, 0);
    QVERIFY(QFile::exists(run->file("spikes.h5")) && QFile::exists(run->file("voltages.h5")));
    QVERIFY(exported(folder, "csv --partial") == spikes &&
            exported(folder, "voltages --partial") == voltages);
  }
};

QTEST_GUILESS_MAIN(KillsTest)
#include "kills_test.moc"

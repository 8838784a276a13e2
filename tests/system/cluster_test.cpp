// `spikehelm run` under a batch system's variables and limits, and on more ranks than the model has areas.
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <QDir>
#include <QtTest/QTest>

#include "tests/support/model_run.h"

using namespace spikehelm::test;

namespace {

const QString kStep =
    "SLURM_JOB_ID=5 SLURM_JOBID=5 SLURM_NODELIST=localhost SLURM_TASKS_PER_NODE=2 SLURM_STEP_ID=0 "
    "SLURM_PROCID=0 ";

// A small run, started by the command in `before`.
class WrappedRun {
 public:
  WrappedRun(QStringList before, const QString& options, bool on_terminal = false) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    unlockpt(terminal);
    QProcess process;
    process.setChildProcessModifier([name = QByteArray(ptsname(terminal)), on_terminal] {
      setsid();
      if (on_terminal) open(name.constData(), O_RDWR);
    });
    before << qt_path(program("spikehelm")) << "run"
           << "--out" << parent_.filePath("run");
    process.start(
        "env", before + QProcess::splitCommand("cortex --scale 0.02 --duration 1 --backend cpu " + options));
    finished = wait_for(process);
    close(terminal);
  }

  bool made_folder() const { return QFile::exists(parent_.filePath("run")); }
  QJsonObject report() const {
    return QJsonDocument::fromJson(contents(parent_.filePath("run/report.json"))).object();
  }

  Finished finished;

 private:
  QTemporaryDir parent_;
};

int empty_ranks(const QJsonObject& report) {
  return std::ranges::count_if(report["by_rank"].toVariant().toList(),
                               [](const QVariant& rank) { return rank.toMap()["state_bytes"].toInt() == 0; });
}

QString notes_of(const QJsonObject& report) { return report["notes"].toVariant().toStringList().join('\n'); }

}  // namespace

class ClusterTest : public QObject {
  Q_OBJECT

 private slots:
  void a_shell_in_a_job_is_no_rank_data() {
    QTest::addColumn<QString>("variables");
    QTest::newRow("srun --pty") << "SLURM_JOB_ID=5 SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_NTASKS=1";
    QTest::newRow("as Open MPI sees it") << kStep + "SLURM_NTASKS=1";
    QTest::newRow("with PMIx") << kStep + "SLURM_NTASKS=1 PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.5.0";
    QTest::newRow("one task of a larger job") << kStep + "SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1";
    QTest::newRow("srun -n 2 --pty") << kStep + "SLURM_NTASKS=2 SLURM_PTY_PORT=4000 SLURM_TASK_PID=1";
    QTest::newRow("salloc") << kStep + "SLURM_NTASKS=2 SLURM_STEP_ID=4294967290";
  }
  void a_shell_in_a_job_is_no_rank() {
    QFETCH(QString, variables);
    for (const int ranks : {1, 2}) {
      const WrappedRun run(variables.split(' '), ranks == 1 ? "" : "--ranks 2", true);
      QVERIFY2(run.finished.status == 0, qPrintable(run.finished.err));
      QCOMPARE(run.report()["ranks"].toInt(), ranks);
    }
  }

  void tasks_that_mpi_has_not_joined_are_refused_data() {
    QTest::addColumn<QString>("variables");
    const QString step = "SLURM_JOB_ID=5 SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_NTASKS=4";
    QTest::newRow("srun") << step;
    QTest::newRow("srun from a shell of srun --pty") << step + " SLURM_PTY_PORT=4000 SLURM_TASK_PID=1";
    QTest::newRow("MPICH's mpiexec") << "PMI_RANK=1 PMI_SIZE=4";
    QTest::newRow("that, through srun") << step + " SLURM_STEP_NUM_TASKS=1 PMI_RANK=1 PMI_SIZE=4";
    QTest::newRow("another Open MPI's mpirun") << "OMPI_COMM_WORLD_SIZE=4";
  }
  void tasks_that_mpi_has_not_joined_are_refused() {
    QFETCH(QString, variables);
    const WrappedRun run(variables.split(' '), "");
    QCOMPARE(run.finished.status, 2);
    QVERIFY2(run.finished.err.contains("started 4 tasks, but MPI joined only 1"),
             qPrintable(run.finished.err));
    QVERIFY(!run.made_folder());
  }

  void a_quota_of_any_control_group_limits_the_threads_data() {
    QTest::addColumn<QString>("membership");
    QTest::addColumn<QString>("files");
    QTest::addColumn<int>("threads");
    const QString period = ",cpu/job/cpu.cfs_period_us=100000";
    QTest::newRow("v2, own") << "0::/job/step"
                             << "job/step/cpu.max=100000 100000" << 1;
    QTest::newRow("v2, parent") << "0::/job/step"
                                << "job/cpu.max=150000 100000,job/step/cpu.max=max 100000" << 1;
    QTest::newRow("v2, container") << "0::/docker/abc"
                                   << "cpu.max=20000 100000" << 1;
    QTest::newRow("v2, two cores") << "0::/job"
                                   << "job/cpu.max=100000 50000,other/cpu.max=1000 50000" << 2;
    QTest::newRow("v1, own") << "3:cpu:/job\n0::/"
                             << "cpu/job/cpu.cfs_quota_us=100000" + period << 1;
    QTest::newRow("v1, parent") << "4:cpuset:/other\n3:cpu,cpuacct:/job/step"
                                << "cpu/job/step/cpu.cfs_quota_us=-1,cpu/job/step/cpu.cfs_period_us=100000,"
                                   "cpu/job/cpu.cfs_quota_us=100000" +
                                       period
                                << 1;
    QTest::newRow("v1, two cores") << "3:cpu:/job"
                                   << "cpu/job/cpu.cfs_quota_us=200000" + period << 2;
  }
  // The run sees a made tree of groups, in a mount namespace of its own.
  void a_quota_of_any_control_group_limits_the_threads() {
    QFETCH(QString, membership);
    QFETCH(QString, files);
    QFETCH(int, threads);
    const QTemporaryDir tree;
    save(tree.filePath("membership"), membership.toUtf8() + '\n');
    for (const QString& file : files.split(',')) {
      const QString path = tree.filePath(file.section('=', 0, 0));
      QDir().mkpath(QFileInfo(path).path());
      save(path, file.section('=', 1).toUtf8() + '\n');
    }
    const QStringList inside = {
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        R"(mount --bind "$0" /sys/fs/cgroup && mount --bind "$0/membership" /proc/$$/cgroup && exec "$@")",
        tree.path()};
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2) QSKIP("it needs two cores");
    if (QProcess::execute("env", inside + QStringList{"true"}) != 0)
      QSKIP("this system allows no private mounts");
    QCOMPARE(WrappedRun(inside, "").report()["threads"].toInt(), threads);
  }

  void placement_by_area_leaves_no_rank_empty() {
    const QString drive = "poisson = [{ rate_hz = 20000.0, weight = 20.0, delay = 1.0 }]";
    const QString toml = population("A", 900, "iaf_psc_exp", drive) + population("B", 20, "iaf_psc_exp") +
                         population("C", 20, "iaf_psc_exp") +
                         joined("A", "B", "all_to_all", "weight = 20.0\ndelay = 0.5");
    const QString options = "--backend cpu --duration 20 --threads 1 --placement area --ranks ";
    const QString digest = ModelRun(toml, options + "1").run().digest();
    for (const int ranks : {3, 5}) {
      const QJsonObject report = ModelRun(toml, options + QString::number(ranks)).run().report();
      QCOMPARE(empty_ranks(report), 0);
      QCOMPARE(report["spike_digest"].toString(), digest);
      QCOMPARE(notes_of(report).contains("areas are split"), ranks == 5);
    }
    const QJsonObject pinned = ModelRun(toml, options + "3 --place B=0").run().report();
    QCOMPARE(empty_ranks(pinned), 1);
    QVERIFY(notes_of(pinned).contains("leaves 1 of the 3 ranks empty"));
    const QJsonObject tiny = ModelRun(population("A", 2, "iaf_psc_exp"), options + "3").run().report();
    QVERIFY(notes_of(tiny).contains("leaves 2 of the 3 ranks empty: the model has only 1 tile"));
  }
};

QTEST_GUILESS_MAIN(ClusterTest)
#include "cluster_test.moc"

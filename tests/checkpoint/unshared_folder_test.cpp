// Jobs whose hosts do not share the run folder. A working directory stands for a host, as the paths are
// relative.
#include <QtTest/QTest>

#include "tests/checkpoint/runs.h"

using namespace spikehelm::test;

namespace {

const QString kModel =
    "cortex --scale 0.05 --threads 1 --duration 60 --record-voltage V1/4E:0-1 --record-voltage V2/23E:3 ";

}  // namespace

class UnsharedFolderTest : public QObject {
  Q_OBJECT

  QTemporaryDir hosts_;
  Run undisturbed_{kModel};

  // `hosts` has a letter for each rank.
  Finished run_on(const QString& hosts, const QString& words) {
    QStringList arguments = {"--oversubscribe", "--allow-run-as-root", "--bind-to", "none"};
    for (const QChar host : hosts) {
      QDir().mkpath(hosts_.filePath(host));
      arguments << "-np"
                << "1"
                << "-wdir" << hosts_.filePath(host) << qt_path(program("spikehelm"))
                << QProcess::splitCommand("run " + words) << ":";
    }
    QProcess process;
    process.start("mpirun", arguments.first(arguments.size() - 1));
    return wait_for(process);
  }

  void expect_undisturbed(const Finished& finished, const QString& folder) {
    QVERIFY2(finished.status == 0, qPrintable(finished.err));
    QCOMPARE(science(report_in(hosts_.filePath(folder))), science(undisturbed_.report()));
    for (const char* format : {"csv", "voltages"})
      QVERIFY(exported(hosts_.filePath(folder), format) == exported(undisturbed_.folder(), format));
  }

  QStringList files_in(const QString& folder) const {
    return QDir(hosts_.filePath(folder)).entryList(QDir::AllEntries | QDir::NoDotAndDotDot);
  }

 private slots:
  void ranks_that_cannot_see_the_folder_record_and_checkpoint_through_others() {
    QDir().mkpath(hosts_.filePath("b/first"));  // another folder of the same name
    expect_undisturbed(run_on("abab", kModel + "--at 30:checkpoint --out first"), "a/first");
    QCOMPARE(files_in("a/first/journal.parts"), QStringList{"1.bin"});
    QCOMPARE(files_in("b/first"), QStringList());
  }

  void they_resume_through_others() {
    expect_undisturbed(run_on("abb", "--resume first --at 40:checkpoint --out second"), "a/second");
    QCOMPARE(files_in("b"), QStringList{"first"});
  }

  void ranks_may_see_only_the_new_folder_or_only_the_old_one() {
    expect_undisturbed(run_on("aba", "--resume second --out " + hosts_.filePath("third")), "third");
    QCOMPARE(files_in("third/journal.parts").size(), 2);
    expect_undisturbed(run_on("bab", "--resume " + hosts_.filePath("third") + " --out fourth"), "b/fourth");
  }

  void they_save_weights_through_others() {
    const QString model =
        "brunel --scale 0.1 --indegree-scale 0.1 --threads 1 --duration 1 --record-weights ";
    Run alone(model);
    QCOMPARE(run_on("abb", model + "--out weighed").status, 0);
    alone.report();
    QCOMPARE(files_in("a/weighed/weights.parts"), QStringList{"0.bin"});
    QVERIFY(exported(hosts_.filePath("a/weighed"), "weights") == exported(alone.folder(), "weights"));
  }

  void they_rewind_through_others() {
    const QString script = R"(--at "20:silence V2" --at 30:checkpoint --at "40:rewind 10" )";
    expect_undisturbed(run_on("abab", kModel + script + "--out fifth"), "a/fifth");
    Run abandoned(kModel + R"(--at "20:silence V2" --at 40:stop)");
    QCOMPARE(science(report_in(hosts_.filePath("a/fifth/branches/1"))), science(abandoned.report()));
    for (const char* format : {"csv", "voltages"})
      QVERIFY(exported(hosts_.filePath("a/fifth/branches/1"), format) ==
              exported(abandoned.folder(), format));
    QVERIFY(!QFile::exists(hosts_.filePath("b/fifth")));
  }
};

QTEST_GUILESS_MAIN(UnsharedFolderTest)
#include "unshared_folder_test.moc"

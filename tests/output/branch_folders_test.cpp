// What rewinds leave in a run folder. Every line is judged against a plain run of its commands.
#include <QtTest/QTest>
#include <random>

#include "engine/output/results/file_marks.h"
#include "tests/checkpoint/runs.h"
#include "tests/support/recorded_line.h"

using namespace spikehelm::test;

namespace {

const QString kModel = '"' + qt_path(source_path("tests/fixtures/small.toml")) + "\" --threads 1 ";
// So many potentials make a branch too long to be completed before the rewind answers.
const QString kLongModel = kModel + "--record-voltage V1/E:0-11 --record-voltage 46:0-3 ";
const QString kStimulus = "stimulate V1 current=300 duration=20";

QString at(const QStringList& entries) {
  QString words;
  for (const QString& entry : entries) words += "--at \"" + entry + "\" ";
  return words;
}

QStringList names_in(const QString& folder) {
  return QDir(folder).entryList(QDir::AllEntries | QDir::NoDotAndDotDot, QDir::Name);
}

QStringList listed_commands(const QString& folder) {
  QStringList commands;
  for (const QJsonValue entry : report_in(folder)["commands"].toArray())
    commands << QString("%1:%2").arg(entry["time_ms"].toDouble()).arg(entry["command"].toString());
  return commands;
}

void expect_same_results(const QString& folder, Run& plain) {
  const QJsonObject report = plain.report();
  QCOMPARE(science(report_in(folder)), science(report));
  QCOMPARE(spikehelm_program("compare " + folder + " " + plain.folder()).status, 0);
  QVERIFY(exported(folder, "voltages") == exported(plain.folder(), "voltages"));
  const RecordedLine line = recorded_line(folder);
  QVERIFY(line.last.finished && line.has_the_spikes_of(recorded_line(plain.folder())));
}

Finished run_with(const QStringList& settings, const QString& words) {
  QProcess process;
  process.start("env", settings +
                           QStringList{"LD_PRELOAD=" FAULTY_DISK,
                                       "ASAN_OPTIONS=" + qEnvironmentVariable("ASAN_OPTIONS") +
                                           ":verify_asan_link_order=0",
                                       qt_path(program("spikehelm")), "run"} +
                           QProcess::splitCommand(words));
  return wait_for(process);
}

}  // namespace

class BranchesTest : public QObject {
  Q_OBJECT

  QTemporaryDir scratch_;
  Run rewound_{kModel + "--duration 100 --ranks 2 " +
               at({"10:checkpoint", "15:drive V1 2", "20:silence 46 duration=5", "30:checkpoint",
                   "30:" + kStimulus, "40:checkpoint", "50:rewind 30", "60:status"})};

 private slots:
  void initTestCase() { rewound_.report(); }

  void the_files_of_each_line_hold_its_own_commands_and_checkpoints() {
    const QString branch = rewound_.file("branches/1");
    QCOMPARE(names_in(rewound_.file("branches")), QStringList{"1"});
    QCOMPARE(names_in(branch), QStringList({"checkpoints", "commands.log", "journal.bin", "journal.parts",
                                            "report.json", "spikes.h5", "telemetry.rec", "voltages.h5"}));
    QCOMPARE(checkpoints_in(rewound_.folder()), QStringList{"step-000000000100.ckpt"});
    QCOMPARE(checkpoints_in(branch).size(), 3);
    const QStringList shared = {"10:checkpoint", "15:drive V1 2", "20:silence 46 duration=5"};
    QCOMPARE(listed_commands(rewound_.folder()), shared + QStringList({"30:rewind 30", "60:status"}));
    QCOMPARE(listed_commands(branch),
             shared + QStringList({"30:checkpoint", "30:" + kStimulus, "40:checkpoint"}));
    QVERIFY(contents(rewound_.file("commands.log")).endsWith("duration=5\n# 30: rewind 30\n60:status\n"));
    QVERIFY(contents(branch + "/commands.log").endsWith("40:checkpoint\n50:stop\n"));
    QCOMPARE(recorded_line(rewound_.folder()).commands.filter("silence").size(), 1);
    for (const QString& folder : {rewound_.folder(), branch})
      QVERIFY(exported(folder, "trace").contains("rank 1"));
  }

  void the_reports_give_the_tree() {
    Run run(kModel + at({"30:rewind 20", "40:rewind 10", "50:rewind 50"}));
    const QJsonObject report = run.report();
    const auto entry = [](int number, const char* folder, int fork_ms, int end_ms) {
      return QJsonObject{{"branch", number}, {"folder", folder}, {"fork_ms", fork_ms}, {"end_ms", end_ms}};
    };
    QCOMPARE(report["branches"].toArray(),
             QJsonArray({entry(1, "branches/1", 20, 30), entry(2, "branches/2", 10, 40),
                         entry(3, "branches/3", 50, 50)}));
    QCOMPARE(report["commands"][1]["folder"], "branches/3");
    const QJsonObject second = report_in(run.file("branches/2"));
    QCOMPARE(second["branches"].toArray(), QJsonArray{entry(1, "../1", 20, 30)});
    QVERIFY(second["branch"] == 2 && second["fork_ms"] == 10 && second["ended_by"] == "rewind");
    QVERIFY(!QFile::exists(run.file("branches/2/journal.bin")));
  }

  void a_branch_resumes_without_its_run() {
    const QString moved = scratch_.filePath("moved");
    std::filesystem::copy(rewound_.file("branches/1").toStdString(), moved.toStdString(),
                          std::filesystem::copy_options::recursive);
    Run resumed("--duration 49 --resume " + moved);
    Run plain(kModel + "--duration 49 " + at({"20:silence 46 duration=5", "30:" + kStimulus}));
    resumed.report();
    expect_same_results(resumed.folder(), plain);
  }

  void every_line_of_a_random_tree_is_that_of_its_commands_data() {
    QTest::addColumn<int>("seed");
    for (int seed = 0; seed < 6; ++seed) QTest::addRow("seed %d", seed) << seed;
  }
  void every_line_of_a_random_tree_is_that_of_its_commands() {
    QFETCH(const int, seed);
    std::mt19937 random(seed);
    const QStringList others = {kStimulus,
                                "silence V1 duration=7",
                                "scale V1 46 0.5",
                                "checkpoint",
                                "trials 3 every=9 stimulate 46 current=900 duration=2",
                                "set V1 I_e=450"};
    QStringList script;
    std::multimap<int, QString> present;
    std::vector<QStringList> lines;
    const auto keep_line = [&](int end_ms) {
      lines.emplace_back();
      for (const auto& [ms, command] : present) lines.back() << QString("%1:%2").arg(ms).arg(command);
      lines.back() << QString("%1:stop").arg(end_ms);
    };
    for (int ms = 20; ms < 200; ms += 5 + static_cast<int>(random() % 20)) {
      QString command = others[static_cast<int>(random() % others.size())];
      if (random() % 3 == 0) {
        const int to = std::array{0, ms, static_cast<int>(random() % ms), ms - 11}[random() % 4];
        command = QString("rewind %1").arg(to);
        keep_line(ms);
        present.erase(present.lower_bound(to), present.end());
      } else {
        present.emplace(ms, command);
      }
      script << QString("%1:%2").arg(ms).arg(command);
    }
    keep_line(200);
    Run run(kModel + QString("--duration 200 --ranks %1 ").arg(1 + seed % 3) + at(script));
    QCOMPARE(run.report()["branches"].toArray().size() + 1, std::ssize(lines));
    for (size_t line = 0; line < lines.size(); ++line) {
      const QString folder =
          line + 1 < lines.size() ? run.file(QString("branches/%1").arg(line + 1)) : run.folder();
      Run plain(kModel + at(lines[line]));
      Run repeated(kModel + "--duration 200 --commands " + folder + "/commands.log");
      expect_same_results(folder, plain);
      QCOMPARE(repeated.digest(), plain.digest());
    }
  }

  void long_branches_are_completed_beside_the_run() {
    const QString first = "100:" + kStimulus, second = "1400:" + kStimulus;
    Run run(kLongModel + "--ranks 2 --duration 1600 " +
            at({first, second, "1450:checkpoint", "1500:rewind 1333.3", "1550:rewind 50"}));
    Run one(kLongModel + at({first, second, "1500:stop"})), two(kLongModel + at({first, "1550:stop"}));
    run.report();
    expect_same_results(run.file("branches/1"), one);
    expect_same_results(run.file("branches/2"), two);
    QCOMPARE(names_in(run.file("branches/2")),
             QStringList({"commands.log", "report.json", "spikes.h5", "telemetry.rec", "voltages.h5"}));
    QCOMPARE(Run("--duration 1499 --resume " + run.file("branches/1")).report()["resumed_from_ms"], 1450);
  }

  void the_marks_of_a_huge_file_stay_few_and_close() {
    constexpr uint64_t kRecords = 100'000, kBytes = 50'000;
    spikehelm::results::FileMarks marks;
    for (uint64_t record = 0; record < kRecords; ++record)
      marks.offer({10 * record, kBytes * record, record});
    std::set<uint64_t> found;
    for (uint64_t record = 1; record < kRecords; ++record) {
      const auto mark = marks.before(10 * record);
      QVERIFY(mark.number < record && record - mark.number < kRecords / 1000);
      QCOMPARE(mark.offset, kBytes * mark.number);
      found.insert(mark.number);
    }
    QVERIFY(found.size() <= 4096);
    marks.forget_from(5000);
    QVERIFY(marks.before(10 * kRecords).begin < 5000);
  }

  void a_run_that_records_nothing_has_the_rates_of_each_line() {
    const QString model = "brunel --scale 0.01 --indegree-scale 0.01 --threads 1 --duration 60 ";
    Run run(model + "--record none " + at({"21:drive all 2", "40:rewind 13"}));
    Run plain(model), abandoned(model + at({"21:drive all 2", "40:stop"}));
    QCOMPARE(run.digest(), plain.digest());
    QCOMPARE(report_in(run.file("branches/1"))["spike_digest"], abandoned.digest());
    QCOMPARE(names_in(run.file("branches/1")), QStringList({"commands.log", "report.json", "telemetry.rec"}));
    QCOMPARE(exported(run.folder(), "rates"), exported(plain.folder(), "rates"));
    QCOMPARE(exported(run.file("branches/1"), "rates"), exported(abandoned.folder(), "rates"));
  }

  void only_force_on_the_whole_run_replaces_a_branch() {
    const QString folder = scratch_.filePath("forced");
    const auto run = [&](const QString& words) { return spikehelm_program("run " + words); };
    QCOMPARE(run(kModel + at({"5:checkpoint", "20:rewind 10", "30:rewind 10"}) + "--out " + folder).status,
             0);
    QVERIFY(run(kModel + "--force --out " + folder + "/branches/1/").err.contains("branch of another run"));
    QVERIFY(run("--force --resume " + folder + "/branches/2 --out " + folder)
                .err.contains("holds the checkpoint"));
    QCOMPARE(report_in(folder + "/branches/1")["duration_ms"], 20);

    QVERIFY(QDir().mkpath(folder + "/branches/7"));
    save(folder + "/branches/7/notes.txt", "the user's own");
    QCOMPARE(run(kModel + at({"40:rewind 10"}) + "--force --out " + folder).status, 0);
    QCOMPARE(names_in(folder + "/branches"), QStringList({"1", "7"}));
    QCOMPARE(report_in(folder + "/branches/1")["duration_ms"], 40);

    const QString bare = scratch_.filePath("bare");
    QVERIFY(QDir().mkpath(bare + "/branches/1"));
    QVERIFY(run(kModel + at({"40:rewind 10"}) + "--out " + bare).err.contains("1: this is in the way"));
  }

  void the_branches_may_lie_elsewhere() {
    const QTemporaryDir folder, elsewhere;
    QVERIFY(QFile::link(elsewhere.path(), folder.filePath("branches")));
    QCOMPARE(spikehelm_program("run " + kModel + at({"40:rewind 10"}) + "--out " + folder.path()).status, 0);
    Run plain(kModel + at({"40:stop"}));
    expect_same_results(elsewhere.filePath("1"), plain);
  }

  void a_failure_of_the_disk_refuses_the_rewind_and_changes_nothing() {
    const QString script = at({"10:" + kStimulus, "20:checkpoint"});
    Run plain(kModel + script);
    for (const char* fault : {"close journal-end-0.bin", "close telemetry.rec", "close commands.log.partial",
                              "fsync spikes.h5.partial", "close report.json.partial"}) {
      const QTemporaryDir parent;
      const QString folder = parent.filePath("run");
      const Finished finished = run_with({"DISK_LOG=" + folder + ".log", QString("DISK_FAULT=") + fault},
                                         kModel + script + at({"30:rewind 5"}) + "--out " + folder);
      QVERIFY2(finished.status == 0 && finished.err.contains("the branch cannot be saved") &&
                   finished.err.contains("Input/output error"),
               qPrintable(fault + (": " + finished.err)));
      expect_same_results(folder, plain);
      QCOMPARE(names_in(folder), names_in(plain.folder()));
      QCOMPARE(checkpoints_in(folder).size(), 1);
    }
  }

  void a_kill_after_any_step_of_a_rewind_loses_nothing() {
    const QString script = kLongModel + "--duration 1500 " + at({"1300:" + kStimulus, "1350:checkpoint"});
    const QString words = script + at({"1400:rewind 1200"});
    Run plain(script + at({"1400:stop"}));
    const QString digest = plain.digest(), log = scratch_.filePath("calls");
    QCOMPARE(run_with({"DISK_LOG=" + log}, words + "--out " + scratch_.filePath("whole")).status, 0);
    const QByteArrayList calls = contents(log).split('\n');
    const qsizetype first = calls.indexOf("close journal-end-0.bin"), last = calls.indexOf("remove plan.bin");
    QVERIFY(first > 0 && last > calls.indexOf("rename 1"));
    int unfinished = 0;
    for (qsizetype call = first; call <= last; ++call) {
      if (calls[call].startsWith("fsync")) continue;  // a kill cannot tell
      const QTemporaryDir parent;
      const QString folder = parent.filePath("run"), branch = folder + "/branches/1";
      run_with({"DISK_LOG=" + folder + ".log", QString("DISK_KILL=%1").arg(call + 1)},
               words + "--out " + folder);
      QVERIFY(!QFile::exists(folder + "/report.json"));
      // A reader completes a branch as `recover` does.
      if (QFile::exists(branch + "/unfinished/plan.bin") && ++unfinished % 2 == 0) exported(branch, "rates");
      const Finished recovered = spikehelm_program("recover " + folder);
      QVERIFY2(recovered.status == 0, qPrintable(calls[call] + ": " + recovered.err));
      QVERIFY(!QFile::exists(branch + ".partial"));
      const QString abandoned = QFile::exists(branch) ? branch : folder;
      QCOMPARE(spikehelm_program("compare --partial " + abandoned + " " + plain.folder()).status, 0);
      QCOMPARE(checkpoints_in(abandoned).size(), 1);
      if (abandoned == branch) QCOMPARE(report_in(branch)["spike_digest"], digest);
    }
    QVERIFY(unfinished >= 4);
  }

  // Two ranks wrote it. If this or the next fails, mend the reader and not the fixture.
  void a_stored_experiment_still_opens_and_resumes() {
    const QString stored = qt_path(source_path("tests/fixtures/experiment-1/run"));
    const QStringList shared = {"5:scale V1 46 0.5", "8:set V1 V_th=-56",
                                "10:trials 4 every=12 stimulate 46 current=900 duration=3 frequency=100",
                                "24:silence 46 duration=4"};
    Run present(kModel + at(shared + QStringList{"50:cancel"}));
    Run abandoned(kModel + at(shared + QStringList{"30:" + kStimulus, "45:stop"}));
    expect_same_results(stored, present);
    expect_same_results(stored + "/branches/1", abandoned);
    QVERIFY(exported(stored, "psth") == exported(present.folder(), "psth"));
    QCOMPARE(recorded_line(stored).last.edits.size(), 2UL);

    Run resumed(kModel + "--resume " + stored);
    QVERIFY(resumed.finish().err.contains("scale V1 46 0.5; set V1 V_th=-56; silence 46 until 28 ms"));
    QCOMPARE(science(report_in(resumed.folder())), science(report_in(stored)));
    QVERIFY(recorded_line(resumed.folder()).has_the_spikes_of(recorded_line(stored)));
  }

  void a_stored_unfinished_branch_is_still_completed() {
    const QString folder = scratch_.filePath("killed");
    std::filesystem::copy(source_path("tests/fixtures/experiment-1/killed"), folder.toStdString(),
                          std::filesystem::copy_options::recursive);
    QVERIFY(spikehelm_program("recover " + folder).out.contains("completed this branch"));
    Run plain(kModel + at({"20:" + kStimulus, "45:stop"}));
    expect_same_results(folder + "/branches/1", plain);
  }
};

QTEST_GUILESS_MAIN(BranchesTest)
#include "branch_folders_test.moc"

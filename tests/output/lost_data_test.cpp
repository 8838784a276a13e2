// No command, damage or failure of the disk loses a run's results, or changes them, without a word.
#include <QtEndian>
#include <QtTest/QTest>

#include "tests/checkpoint/runs.h"

using namespace spikehelm::test;

namespace {

QString small() { return qt_path(source_path("tests/fixtures/small.toml")) + " --threads 1 "; }

Finished with_settings(const QStringList& settings, const QString& words) {
  QProcess process;
  process.start("env", settings + QStringList{qt_path(program("spikehelm"))} + QProcess::splitCommand(words));
  return wait_for(process);
}

// Flips one bit in the first place that holds these bytes.
void flip(const QString& file, const QByteArray& bytes, int byte, int bit) {
  QByteArray all = contents(file);
  const qsizetype at = all.indexOf(bytes);
  if (at < 0) throw std::runtime_error("the file does not hold that value");
  all[at + byte] = static_cast<char>(all[at + byte] ^ 1 << bit);
  save(file, all);
}

QByteArray bytes_of(auto value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

QString last_field(const QString& table) { return table.trimmed().section(',', -1); }

}  // namespace

class LostDataTest : public QObject {
  Q_OBJECT

  QTemporaryDir scratch_;
  Run whole_{small() + "--duration 300 --at 100:status --at 200:checkpoint"};
  int copies_ = 0;

  QString copy(bool finished) {
    QString folder = scratch_.filePath(QString::number(++copies_));
    std::filesystem::copy(whole_.folder().toStdString(), folder.toStdString(),
                          std::filesystem::copy_options::recursive);
    if (!finished) QFile::remove(folder + "/report.json");
    return folder;
  }

  Finished on_faulty_disk(const QString& folder, const QString& fault) {
    return with_settings(
        {"LD_PRELOAD=" FAULTY_DISK, "DISK_LOG=" + folder + ".log", "DISK_FAULT=" + fault,
         "ASAN_OPTIONS=" + qEnvironmentVariable("ASAN_OPTIONS") + ":verify_asan_link_order=0"},
        "run " + small() + "--out " + folder);
  }

 private slots:
  void initTestCase() { QVERIFY(whole_.report()["spikes"].toInt() > 100); }

  void recover_never_trades_a_file_for_less() {
    const QByteArray journal = contents(whole_.file("journal.bin"));
    QByteArray flipped = journal;
    flipped[journal.size() / 2] = static_cast<char>(~flipped[journal.size() / 2]);
    for (const QByteArray& damaged : {journal.left(10), journal.left(600), journal.left(journal.size() / 2),
                                      journal.chopped(1), flipped}) {
      const QString folder = copy(false);
      save(folder + "/journal.bin", damaged);
      const Finished finished = spikehelm_program("recover " + folder);
      QVERIFY2(finished.status == 2 && finished.err.contains("journal.bin"), qPrintable(finished.err));
      for (const char* file : {"/spikes.h5", "/voltages.h5"})
        QCOMPARE(contents(folder + file), contents(whole_.folder() + file));
      QVERIFY(QDir(folder).entryList({"*.partial"}).isEmpty());
    }
  }

  void recover_takes_what_a_cut_journal_has_and_keeps_the_damaged_file() {
    const QString folder = copy(false);
    const QByteArray damaged = contents(folder + "/spikes.h5").left(3000);
    save(folder + "/spikes.h5", damaged);
    save(folder + "/journal.bin", contents(folder + "/journal.bin").chopped(1));
    const Finished finished = spikehelm_program("recover " + folder);
    QVERIFY2(finished.status == 2 && finished.err.contains("cut short"), qPrintable(finished.err));
    QCOMPARE(contents(folder + "/spikes.h5.damaged"), damaged);
    const QString spikes = exported(folder, "csv --partial");
    QVERIFY(exported(whole_.folder(), "csv").startsWith(spikes) && last_field(spikes).toDouble() > 190);
  }

  void no_export_replaces_a_file_of_any_run() {
    const QString folder = copy(true), other = copy(true), link = scratch_.filePath("link.csv");
    const QString checkpoint = "/checkpoints/" + checkpoints_in(folder)[0];
    QVERIFY(QFile::link(folder + checkpoint, link));
    for (const QString& target : {folder + checkpoint, link, other + checkpoint, other + "/spikes.h5",
                                  folder + "/checkpoints/step-000000009000.ckpt", folder + "/connection.json",
                                  folder + "/checkpoints/../journal.bin"}) {
      const QByteArray before = contents(target);
      for (const char* format : {"csv", "rates", "voltages", "trace", "nest", "otf2"}) {
        const Finished finished =
            spikehelm_program(QString("export %1 --force --format %2 --out %3").arg(folder, format, target));
        QVERIFY2(finished.status == 2 && finished.err.contains("own files"), qPrintable(finished.err));
        QCOMPARE(contents(target), before);
      }
    }
    exported(folder, "csv --out " + folder + "/spikes.csv");
    QCOMPARE(contents(folder + "/spikes.csv"), exported(folder, "csv"));
  }

  void a_flipped_potential_is_never_exported() {
    const QString sound = exported(whole_.folder(), "voltages");
    for (const auto& [byte, bit] : {std::pair(3, 4), std::pair(0, 0)}) {
      const QString folder = copy(true);
      flip(folder + "/voltages.h5", bytes_of(last_field(sound).toFloat()), byte, bit);
      const Finished finished = spikehelm_program("export " + folder + " --format voltages");
      QVERIFY2(finished.status == 2 && finished.err.contains("voltages.h5: the file is damaged"),
               qPrintable(finished.err));
      QCOMPARE(finished.out, "");
      QCOMPARE(spikehelm_program("recover " + folder).status, 0);
      QCOMPARE(exported(folder, "voltages"), sound);
    }
  }

  void an_absurd_potential_in_format_1_is_never_exported() {
    const QString folder = scratch_.filePath("format-1");
    std::filesystem::copy(source_path("tests/fixtures/format-1"), folder.toStdString());
    flip(folder + "/voltages.h5", bytes_of(-69.055504F), 3, 4);
    QCOMPARE(spikehelm_program("export " + folder + " --format voltages").status, 2);
  }

  void a_changed_spike_of_an_unfinished_run_is_found() {
    const QString folder = copy(false);
    const double last_ms = last_field(exported(folder, "csv --partial")).toDouble();
    save(folder + "/spikes.h5", contents(folder + "/spikes.h5").replace(bytes_of(last_ms), bytes_of(1000.0)));
    QCOMPARE(spikehelm_program("export " + folder + " --format csv --partial").status, 2);
  }

  void a_flipped_figure_in_the_report_is_found() {
    const QString folder = copy(true), report = folder + "/report.json";
    save(report, QJsonDocument(report_in(folder)).toJson(QJsonDocument::Compact));
    QCOMPARE(spikehelm_program("compare " + folder + " " + whole_.folder()).status, 0);
    flip(report, "\"cv_isi\":0", 9, 0);
    const Finished finished = spikehelm_program("compare " + folder + " " + whole_.folder());
    QVERIFY2(finished.status == 2 && finished.err.contains("checksum"), qPrintable(finished.err));
  }

  // A message starts with its length, its kind and a checksum that leaves the kind out.
  void a_frame_that_a_flipped_bit_hides_is_missed() {
    const QString folder = copy(true);
    QByteArray recording = contents(folder + "/telemetry.rec");
    qsizetype at = recording.indexOf('\n') + 1;
    for (int message = 0; message < 2; ++message) at += 12 + qFromUnaligned<uint32_t>(recording.data() + at);
    recording[at + 5] = 1;
    save(folder + "/telemetry.rec", recording);
    QCOMPARE(spikehelm_program("export " + folder + " --format trace").status, 2);
  }

  void the_disk_has_everything_before_the_journal_goes() {
    const QString folder = scratch_.filePath("synced");
    QCOMPARE(on_faulty_disk(folder, "").status, 0);
    const QByteArrayList calls = contents(folder + ".log").split('\n');
    const qsizetype named = calls.indexOf("rename report.json"),
                    removed = calls.indexOf("remove journal.bin");
    for (const char* file :
         {"spikes.h5.partial", "voltages.h5.partial", "telemetry.rec", "commands.log", "report.json.partial"})
      QVERIFY2(calls.first(std::max<qsizetype>(named, 0)).contains(QByteArray("fsync ") + file), file);
    QVERIFY(named < removed && calls.sliced(named, removed - named).contains("fsync synced"));
  }

  void a_late_failure_of_the_disk_keeps_the_journal() {
    for (const char* fault : {"fsync spikes.h5.partial", "close spikes.h5.partial",
                              "close voltages.h5.partial", "close journal.bin", "close telemetry.rec",
                              "fsync report.json.partial", "close report.json.partial"}) {
      const QString folder = scratch_.filePath(QString::number(++copies_));
      const Finished finished = on_faulty_disk(folder, fault);
      QVERIFY2(finished.status == 1 && finished.err.contains(QString(fault).section(' ', 1)),
               qPrintable(fault + (": " + finished.err)));
      QVERIFY(!QFile::exists(folder + "/report.json"));
      QCOMPARE(spikehelm_program("recover " + folder).status, 0);
      QVERIFY(last_field(exported(folder, "csv --partial")).toDouble() > 50);
    }
  }

  void a_live_run_has_no_half_written_results_and_can_be_exported() {
    Run run(small() + R"(--duration 1e9 --at 100:status --at "100:speed 0.01")");
    QTRY_VERIFY_WITH_TIMEOUT(contents(run.file("commands.log")).contains("speed"), kPatienceMs);
    QVERIFY(QDir(run.folder()).entryList({"*.h5*"}).isEmpty());
    QTRY_VERIFY_WITH_TIMEOUT(last_field(exported(run.folder(), "csv --partial")).toDouble() > 90,
                             kPatienceMs);

    QVERIFY(QFile::resize(run.file("journal.bin"), QFileInfo(run.file("journal.bin")).size() / 2));
    run.process().terminate();
    const Finished finished = run.finish();
    QVERIFY2(finished.status == 1 && finished.err.contains("journal.bin: the journal is damaged"),
             qPrintable(finished.err));
    QVERIFY(QDir(run.folder()).entryList({"*.h5*", "report.json"}).isEmpty());
  }
};

QTEST_GUILESS_MAIN(LostDataTest)
#include "lost_data_test.moc"

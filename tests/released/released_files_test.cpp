// What release 0.1 stored must open whole. That release wrote every run folder in
// tests/fixtures/released-0.1.
#include <QCryptographicHash>
#include <QDir>
#include <QtTest/QTest>

#include "engine/protocol/recording.h"
#include "tests/support/program.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

constexpr const char* kDigest = "f8d4ec148b70976c";
constexpr int kSpikes = 378;

QString fixture(const std::string& name) {
  return '"' + qt_path(source_path("tests/fixtures/released-0.1/" + name)) + '"';
}

QString exported(const QString& folder, const QString& format) {
  const Finished finished = spikehelm_program("export " + folder + " --format " + format);
  if (finished.status != 0) throw std::runtime_error("the export failed: " + finished.err.toStdString());
  return finished.out;
}

QByteArray sha256(const QString& text) {
  return QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha256).toHex();
}

}  // namespace

class ReleasedFilesTest : public QObject {
  Q_OBJECT

 private slots:
  void the_results_export_as_the_release_exported_them() {
    QCOMPARE(sha256(exported(fixture("run"), "csv")),
             "a2b4f02a780a833b209d5e4ab3251d03b069bcd6a5da993cfe381db56cc4ad11");
    QCOMPARE(sha256(exported(fixture("run"), "voltages")),
             "449dffbe1cd35a0bd11b0261cb9563b2c5613fa04a280048e3f75abce5264f29");
    QCOMPARE(sha256(exported(fixture("run"), "rates")),
             "e69c9b8cf169206a870638870b02e19561c6e41f919999be20d4ee279cccc50f");
  }

  void the_recording_of_three_ranks_reads_to_its_end() {
    RecordingReader recording(source_path("tests/fixtures/released-0.1/run/telemetry.rec"));
    QCOMPARE(recording.run().model, "released");
    uint64_t spikes_of_ranks = 0;
    Frame last;
    while (std::optional<Frame> frame = recording.next()) {
      QCOMPARE(frame->begin_ms, last.end_ms);
      last = std::move(*frame);
      QCOMPARE(last.ranks.size(), 3UL);
      for (const RankSample& rank : last.ranks) spikes_of_ranks += rank.spikes;
    }
    QVERIFY(last.finished);
    QCOMPARE(last.end_ms, 60.0);
    QCOMPARE(last.spikes, uint64_t{kSpikes});
    QCOMPARE(spikes_of_ranks, uint64_t{kSpikes + 3});  // with the input spikes
    const QString trace = exported(fixture("run"), "trace");
    QVERIFY(trace.contains("rank 2") && trace.contains("memory-level procedural"));
  }

  void the_model_and_the_command_log_give_the_same_run() {
    Run again(fixture("model.toml") + " --warmup 10 --duration 50 --ranks 2 --commands " +
              fixture("run/commands.log"));
    QCOMPARE(again.digest(), kDigest);
    QCOMPARE(spikehelm_program("compare " + fixture("run") + " " + again.folder()).status, 0);
    QCOMPARE(exported(again.folder(), "voltages"), exported(fixture("run"), "voltages"));
  }

  // The checkpoint has spikes in flight, two running stimuli, an alarm and pending commands.
  void the_checkpoint_resumes_to_the_same_run_data() {
    QTest::addColumn<QString>("options");
    for (const char* options : {"--threads 1", "--ranks 2 --memory-level 0", "--backend cuda-emulated"})
      QTest::newRow(options) << options;
  }
  void the_checkpoint_resumes_to_the_same_run() {
    QFETCH(QString, options);
    Run resumed(fixture("model.toml") + " --resume " + fixture("run") + " " + options);
    const QJsonObject report = resumed.report();
    QCOMPARE(report["resumed_from_ms"].toDouble(), 30.0);
    QCOMPARE(report["spike_digest"].toString(), kDigest);
    const QByteArray released = contents(qt_path(source_path("tests/fixtures/released-0.1/run/report.json")));
    QCOMPARE(report["populations"], QJsonDocument::fromJson(released)["populations"]);
    for (const char* format : {"csv", "voltages"})
      QCOMPARE(exported(resumed.folder(), format), exported(fixture("run"), format));
  }

  void the_journal_gives_the_result_files_again() {
    const QTemporaryDir copy;
    std::filesystem::copy(source_path("tests/fixtures/released-0.1/run"), copy.path().toStdString(),
                          std::filesystem::copy_options::recursive);
    QVERIFY(QFile::remove(copy.filePath("spikes.h5")) && QFile::remove(copy.filePath("voltages.h5")));
    QVERIFY(QFile::remove(copy.filePath("report.json")));
    const Finished recovered = spikehelm_program("recover " + copy.path());
    QVERIFY2(recovered.status == 0, qPrintable(recovered.err));
    for (const QString format : {"csv", "voltages"})
      QCOMPARE(exported(copy.path(), format + " --partial"), exported(fixture("run"), format));
  }

  // The past stays as the release had it, and the future is that of a fresh run, to the few steps by which
  // the release's refractory periods were too short.
  void a_checkpoint_of_a_model_whose_spikes_changed_resumes() {
    Run resumed(fixture("changed.toml") + " --ranks 2 --resume " + fixture("changed"));
    Run fresh(fixture("changed.toml") + R"( --at "25:stimulate fine current=20 duration=10.004")");
    resumed.report();
    fresh.report();
    const QStringList rows = exported(resumed.folder(), "csv").split('\n');
    const QStringList fresh_rows = exported(fresh.folder(), "csv").split('\n');
    QCOMPARE(rows.mid(1, 4), QStringList({"fine,1,7.68", "fine,1,16.12", "fine,0,19.67", "fine,1,24.5"}));
    QVERIFY(!rows.filter("tail,").empty());  // from a spike that was in flight
    QCOMPARE(rows.filter("tail,"), fresh_rows.filter("tail,"));
    const QStringList fine = rows.filter("fine,"), fresh_fine = fresh_rows.filter("fine,");
    QCOMPARE(fine.size(), 9);
    QCOMPARE(fresh_fine.size(), 9);
    for (int i = 0; i < fine.size(); ++i)
      QVERIFY(std::abs(fine[i].section(',', -1).toDouble() - fresh_fine[i].section(',', -1).toDouble()) <
              0.035);
  }
};

QTEST_GUILESS_MAIN(ReleasedFilesTest)
#include "released_files_test.moc"

// What a resumed run keeps of the time before its checkpoint, and what it says of it.
#include <QtTest/QTest>

#include "tests/checkpoint/runs.h"
#include "tests/support/recorded_line.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const QString kModel =
    "brunel --scale 0.01 --indegree-scale 0.01 --seed 3 --warmup 5 --threads 1 --duration 55 ";
const QString kScript =
    R"(--at "7:scale I all 0.5" --at "10:trials 4 every=12 stimulate E current=50 duration=3" )"
    R"(--at "23.3:set E V_th=21" --at 23.3:checkpoint --at "23.3:silence I duration=2" )";

QString fixture(const std::string& name) { return qt_path(source_path("tests/fixtures/" + name)); }

RunInfo info_of(const QString& folder) {
  return RecordingReader((folder + "/telemetry.rec").toStdString()).run();
}

QString notes_of(const QJsonObject& report) { return report["notes"].toVariant().toStringList().join('\n'); }

}  // namespace

class EarlierFramesTest : public QObject {
  Q_OBJECT

  Run first_{kModel + kScript + "--ranks 2"};

 private slots:
  void initTestCase() { first_.report(); }

  void the_recording_starts_at_0_and_measures_only_its_own_ranks() {
    Run resumed("--ranks 3 --resume " + first_.folder());
    QCOMPARE(resumed.digest(), report_in(first_.folder())["spike_digest"].toString());
    const RecordedLine line = recorded_line(resumed.folder()), original = recorded_line(first_.folder());
    QVERIFY(line.has_the_spikes_of(original));
    QCOMPARE(line.commands, original.commands);
    uint64_t sequence = 0;
    for (RecordingReader reader(resumed.file("telemetry.rec").toStdString());
         const auto frame = reader.next();) {
      QCOMPARE(frame->sequence, sequence++);
      if (frame->begin_ms < 23.3) QVERIFY(frame->ranks.empty() && frame->tiles.empty() && frame->wall_s == 0);
      if (frame->end_ms > 23.3) QCOMPARE(frame->ranks.size(), 3UL);
    }
    QVERIFY(exported(resumed.folder(), "trace").contains("rank 2"));
  }

  void it_says_what_is_pending_and_what_is_in_force() {
    Run resumed("--resume " + first_.folder());
    const QString said = resumed.finish().err;
    for (const char* note :
         {"kept pending from the checkpoint at 23.3 ms: 2 of 4 trials of 'stimulate E current=50 "
          "duration=3', every "
          "12 ms from 34 ms; 'silence I duration=2' at 23.3 ms",
          "edits in force from the checkpoint at 23.3 ms: scale I all 0.5; set E V_th=21"}) {
      QVERIFY2(said.contains(note), qPrintable(said));
      QVERIFY(notes_of(report_in(resumed.folder())).contains(note));
    }
  }

  void the_arguments_give_the_model_again() {
    Run resumed("--resume " + first_.folder());
    resumed.report();
    const std::vector<std::string> words = {
        "brunel", "--scale", "0.01", "--indegree-scale", "0.01", "--seed", "3", "--warmup", "5"};
    QVERIFY(info_of(first_.folder()).arguments == words && info_of(resumed.folder()).arguments == words);
    Run from_file(QDir().relativeFilePath(fixture("small.toml")) + " --record-voltage 46:1");
    from_file.report();
    const std::vector<std::string> arguments = info_of(from_file.folder()).arguments;
    QVERIFY(arguments[0].starts_with('/') &&
            std::filesystem::equivalent(arguments[0], fixture("small.toml").toStdString()));
    QCOMPARE(arguments.back(), "46:1");
  }

  void a_resumed_run_rewinds_to_its_checkpoint_and_before_it_data() {
    QTest::addColumn<QString>("to");
    QTest::addColumn<int>("surviving");
    QTest::newRow("before") << "9" << 1;
    QTest::newRow("to it") << "23.3" << 2;
    QTest::newRow("after") << "30" << 5;
  }
  void a_resumed_run_rewinds_to_its_checkpoint_and_before_it() {
    QFETCH(const QString, to);
    QFETCH(const int, surviving);
    Run resumed("--resume " + first_.folder() + " --at \"40:rewind " + to + '"');
    Run plain(kModel + kScript.section("--at", 0, surviving)), abandoned(kModel + kScript + "--at 40:stop");
    QCOMPARE(science(resumed.report()), science(plain.report()));
    QCOMPARE(checkpoints_in(resumed.folder()), checkpoints_in(plain.folder()));
    abandoned.report();
    for (const auto& [folder, other] :
         {std::pair(resumed.folder(), &plain), {resumed.file("branches/1"), &abandoned}}) {
      QVERIFY(exported(folder, "csv") == exported(other->folder(), "csv"));
      QVERIFY(recorded_line(folder).has_the_spikes_of(recorded_line(other->folder())));
      exported(folder, "trace");
    }
  }

  void a_checkpoint_in_time_that_a_rewind_has_repeated_keeps_its_past() {
    Run rewound(kModel + R"(--record none --at 23.3:checkpoint --at "40:rewind 35")");
    rewound.report();
    Run resumed("--duration 34 --resume " + rewound.folder()), plain(kModel + "--at 39:stop");
    QCOMPARE(resumed.digest(), plain.digest());
    QVERIFY(recorded_line(resumed.folder()).has_the_spikes_of(recorded_line(plain.folder())));
    QCOMPARE(exported(resumed.folder(), "rates"), exported(plain.folder(), "rates"));
  }

  void a_released_recording_is_taken_over() {
    const QString released = fixture("released-0.1/run");
    Run resumed(fixture("released-0.1/model.toml") + " --resume " + released);
    QVERIFY(!notes_of(resumed.report()).contains("recording starts"));
    RecordedLine line = recorded_line(resumed.folder());
    // That release left the spike source, which is the first population, out of the raster.
    std::erase_if(line.raster, [](const auto& spike) { return std::get<1>(spike) == 0; });
    QVERIFY(line.has_the_spikes_of(recorded_line(released)));
    QVERIFY(!info_of(resumed.folder()).counts_steps);  // its first frames have no such counts
  }

  void a_recording_that_is_cut_short_or_of_another_run_is_left_out() {
    Run other(kModel);
    other.report();
    const QByteArray own = contents(first_.file("telemetry.rec"));
    for (const QByteArray& recording : {own.first(own.size() / 5), contents(other.file("telemetry.rec"))}) {
      const QTemporaryDir copy;
      std::filesystem::copy(first_.folder().toStdString(), copy.path().toStdString(),
                            std::filesystem::copy_options::recursive);
      save(copy.filePath("telemetry.rec"), recording);
      Run resumed("--resume " + copy.path());
      QVERIFY(notes_of(resumed.report()).contains("the recording starts at the checkpoint: " + copy.path()));
      QCOMPARE(RecordingReader(resumed.file("telemetry.rec").toStdString()).next().value_or(Frame()).begin_ms,
               23.3);
    }
  }
};

QTEST_GUILESS_MAIN(EarlierFramesTest)
#include "earlier_frames_test.moc"

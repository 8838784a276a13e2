// What viewers get across a rewind and a resume.
#include <QTest>

#include "tests/catalyst/relay_harness.h"
#include "tests/support/recorded_line.h"

using namespace spikehelm;
using namespace spikehelm::test;

namespace {

const QString kModel = "brunel --scale 0.01 --indegree-scale 0.01 --threads 1 ";

class PausedRun : public Run {
 public:
  explicit PausedRun(const QString& words) : Run(words + " --listen --paused") {
    wait_until([&] { return QFile::exists(file("watch.json")); }, "the relay");
  }

  ViewerLink::Options window() const { return {folder().toStdString(), "window"}; }
};

Outcome ask(Viewer& viewer, const std::string& command) {
  return viewer.wait_for_outcomes(viewer.send(command)).outcomes.back();
}

RecordedLine line_of(const Viewer::Heard& heard) {
  RecordedLine line;
  for (const auto& frame : heard.frames) line.add(*frame, heard.runs.at(0));
  return line;
}

}  // namespace

class LiveRewindTest : public QObject {
  Q_OBJECT

 private slots:
  void a_late_viewer_gets_the_present_line_and_a_sender_each_outcome_once() {
    PausedRun run(kModel + "--ranks 2");
    Viewer early(run.window());
    for (const char* command : {"step 10", "drive all 2", "step 20", "silence I", "step 10"})
      QVERIFY(ask(early, command).applied);
    const QJsonObject rewound = spikehelm_program("steer " + run.folder() + " rewind 25").json();
    QVERIFY(rewound["time_ms"] == 25 && rewound["undone"] == 1);
    QVERIFY(QFile::exists(run.file(rewound["folder"].toString() + "/report.json")));
    QCOMPARE(ask(early, "step 15").command, "step 15");
    QCOMPARE(early.heard().outcomes.size(), 6UL);

    Viewer late(run.window());
    ask(late, "stop");
    QVERIFY(late.wait_for_close().finished);
    Run plain(kModel + R"(--duration 40 --at "10:drive all 2")");
    QCOMPARE(run.digest(), plain.digest());
    const RecordedLine line = line_of(late.heard());
    QVERIFY(line.has_the_spikes_of(recorded_line(plain.folder())));
    QCOMPARE(line.commands, recorded_line(run.folder()).commands);
  }

  void a_frozen_viewer_gets_its_outcome_from_an_abandoned_frame_and_then_the_cut() {
    Engine engine;
    Viewer viewer(engine);
    engine.send(sample_run());
    viewer.send("status");
    const Request request = engine.next_request();
    {
      const auto frozen = viewer.freeze();
      engine.send_frames(200);
      engine.answer(request);
      Frame cut = sample_frame(201);
      cut.first_bin = 500;
      cut.begin_ms = cut.end_ms = 500;
      cut.branches.push_back({510, 1005, 500});
      engine.send(cut);
      Viewer hasty({engine.folder(), "steer", false});
      hasty.wait_for_frame(201);
    }
    const Viewer::Heard heard = viewer.wait_for_frame(201);
    QCOMPARE(heard.outcomes.size(), 1UL);
    QCOMPARE(heard.frames.size(), 102UL);
    QCOMPARE(heard.frames[99]->sequence, 99UL);
    QCOMPARE(heard.frames[100]->sequence, 200UL);
    QCOMPARE(Viewer(engine).wait_for_frame(201).frames.size(), 101UL);
  }

  void a_viewer_of_a_resumed_run_gets_the_past_and_none_of_its_outcomes() {
    PausedRun first(kModel);
    Viewer before(first.window());
    for (const char* command : {"step 10", "drive all 2", "step 10", "checkpoint", "stop"})
      ask(before, command);
    first.report();

    PausedRun resumed("--ranks 2 --resume " + first.folder());
    Viewer after(resumed.window());
    QCOMPARE(ask(after, "stop").command, "stop");
    QVERIFY(after.wait_for_close().finished);
    QCOMPARE(after.heard().outcomes.size(), 1UL);
    const RecordedLine line = line_of(after.heard()), original = recorded_line(first.folder());
    QVERIFY(line.has_the_spikes_of(original));
    QCOMPARE(line.commands, original.commands);
  }
};

QTEST_GUILESS_MAIN(LiveRewindTest)
#include "live_rewind_test.moc"

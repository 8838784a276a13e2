// A real engine whose relay dies or freezes.
#include <QTest>
#include <csignal>

#include "catalyst/wire/connection_file.h"
#include "engine/base/files.h"
#include "tests/catalyst/relay_harness.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

const QString kModel = "cortex --scale 0.05 --threads 1 ";

class ListeningRun : public Run {
 public:
  explicit ListeningRun(const QString& words) : Run(kModel + "--listen " + words) {
    wait_until([&] { return exists(path() / kWatchFile); }, "the relay");
  }

  fs::path path() const { return folder().toStdString(); }
  int relay() const { return QJsonDocument::fromJson(contents(file("connection.json")))["pid"].toInt(); }
  bool has_files() const { return exists(path() / kConnectionFile) || exists(path() / kWatchFile); }

  int signal_relay(int signal) const {
    const int id = relay();
    if (id <= 0 || kill(id, signal) != 0) throw std::runtime_error("the relay is not running");
    return id;
  }

  void replace_relay(int signal) const {
    const int old = signal_relay(signal);
    wait_until([&] { return relay() != old && relay() > 0; }, "a new relay");
  }
};

Outcome ask(Viewer& viewer, const std::string& command) {
  return viewer.wait_for_outcomes(viewer.send(command)).outcomes.back();
}

// A run by a copy of the engine, which finds this shell text in place of its relay.
Finished run_with_relay(const QByteArray& text, const QString& words) {
  const QTemporaryDir folder;
  QFile::copy(qt_path(program("spikehelm")), folder.filePath("spikehelm"));
  QFile::setPermissions(save(folder.filePath("spikehelm-relay"), "#!/bin/sh\n" + text),
                        QFile::ReadOwner | QFile::ExeOwner);
  QProcess engine;
  engine.start(folder.filePath("spikehelm"), QProcess::splitCommand("run " + kModel + "--listen " + words)
                                                 << "--out" << folder.filePath("run"));
  return wait_for(engine);
}

QByteArray process_file(int id, const char* name) {
  return contents(QString("/proc/%1/%2").arg(id).arg(name));
}

}  // namespace

class RestartTest : public QObject {
  Q_OBJECT

 private slots:
  void a_new_relay_has_the_port_the_tokens_and_the_picture_of_a_paused_run() {
    ListeningRun run("--ranks 2 --paused");
    const Connection steerer = read_connection(run.path()),
                     observer = read_connection(run.path() / kWatchFile);
    fs::permissions(run.path() / kWatchFile, fs::perms::others_read, fs::perm_options::add);
    QSet<QString> origins;
    double time_ms = 0;
    for (const int signal : {SIGKILL, SIGTERM}) {
      Viewer before({.name = "window", .address = steerer});
      const Outcome stepped = ask(before, "step 10");
      time_ms += 10;
      QCOMPARE(stepped.time_ms, time_ms);
      QCOMPARE(before.heard().outcomes.size(), 1U);  // none of an earlier window with the same ticket
      origins.insert(stepped.origin.c_str());
      const uint64_t newest = before.heard().frames.back()->sequence;

      run.replace_relay(signal);
      QVERIFY(!before.wait_for_close().finished);
      Viewer watcher({.name = "watcher", .address = observer});
      const Viewer::Heard heard = watcher.wait_for_frame(newest);
      QCOMPARE(heard.runs.at(0).model, "cortex");
      QVERIFY(heard.frames.back()->paused && heard.frames.back()->end_ms == time_ms);
      QCOMPARE(heard.frames.size(), heard.frames.back()->sequence + 1);
      QVERIFY(!ask(watcher, "resume").applied);
    }
    QCOMPARE(origins, QSet<QString>({"window-1", "window-2r1"}));
    QVERIFY((fs::status(run.path() / kWatchFile).permissions() & fs::perms::others_read) != fs::perms::none);
    for (const char* name : {"cmdline", "environ"}) {
      const std::string shown = process_file(run.relay(), name).toStdString();
      QVERIFY(!shown.empty() && !has(shown, steerer.token) && !has(shown, observer.token));
    }

    QCOMPARE(spikehelm_program("steer " + run.folder() + " stop").status, 0);
    const Finished finished = run.finish();
    QCOMPARE(finished.err.count("starting it again"), 2);
    QVERIFY(finished.status == 0 && !run.has_files());
  }

  void a_relay_that_keeps_dying_is_given_up_and_the_run_goes_on() {
    ListeningRun run("--paused --duration 50");
    for (int restart = 0; restart < 5; ++restart) run.replace_relay(SIGKILL);
    run.signal_relay(SIGKILL);
    const Finished finished = run.finish();
    QVERIFY2(finished.status == 0 && finished.err.contains("after 5 restarts"), qPrintable(finished.err));
    QVERIFY(!run.has_files());
    QCOMPARE(run.digest(), Run(kModel + "--duration 50").digest());
  }

  void a_frozen_relay_holds_up_neither_the_run_nor_its_end() {
    ListeningRun run("--ranks 2");
    Viewer({run.path(), "window"}).wait_for_frame(1);
    const int relay = run.signal_relay(SIGSTOP);
    const fs::path recording = run.path() / "telemetry.rec";
    const uintmax_t beyond_any_buffer = file_size(recording) + 500'000;
    wait_until([&] { return file_size(recording) > beyond_any_buffer; }, "more frames");
    run.process().terminate();
    const Finished finished = run.finish();
    QVERIFY2(finished.status == 0 && finished.err.contains("the relay was frozen"), qPrintable(finished.err));
    QVERIFY(QFile::exists(run.file("report.json")) && !run.has_files());
    wait_until([&] { return process_file(relay, "cmdline").isEmpty(); }, "the relay to go");
  }

  void a_lagging_viewer_is_served_beyond_the_end_of_the_engine() {
    ListeningRun run("--ranks 2 --paused --duration 100");
    std::atomic<bool> engine_ended = false, closed = false;
    std::vector<uint64_t> sequences;
    bool finished = false;
    const ViewerLink lagging({run.path() / kWatchFile, "window"},
                             {.on_frame =
                                  [&](const auto& frame) {
                                    sequences.push_back(frame->sequence);
                                    if (!engine_ended) QTest::qSleep(100);
                                  },
                              .on_close =
                                  [&](bool in_order, const std::string&) {
                                    finished = in_order;
                                    closed = true;
                                  }});
    Viewer steerer({run.path(), "window"});
    for (int i = 0; i < 90; ++i) steerer.send("status");  // each makes a frame
    steerer.send("resume");
    QCOMPARE(run.finish().status, 0);
    engine_ended = true;
    QVERIFY(!run.has_files());
    wait_until([&] { return closed.load(); }, "the link to close");
    QVERIFY(finished && sequences.size() > 90 && sequences.size() == sequences.back() + 1);
  }

  void a_relay_that_never_reads_is_not_waited_for() {
    const Finished finished = run_with_relay("exec sleep 1000", "--duration 20");
    QVERIFY2(finished.status == 0 && finished.err.contains("the relay was frozen"), qPrintable(finished.err));
  }

  void a_relay_that_refuses_its_arguments_is_not_started_again() {
    const Finished finished = run_with_relay("exit 2", "--paused --duration 20");
    QVERIFY2(finished.status == 0 && finished.err.contains("status 2; the run goes on"),
             qPrintable(finished.err));
    QVERIFY(!finished.err.contains("again"));
  }

  void force_clears_a_stale_watch_file() {
    const QTemporaryDir folder;
    save(folder.filePath("watch.json"), "{}");
    const QString words = "run " + kModel + "--duration 1 --out " + folder.path();
    QCOMPARE(spikehelm_program(words).status, 2);
    QCOMPARE(spikehelm_program(words + " --force").status, 0);
    QVERIFY(!QFile::exists(folder.filePath("watch.json")));
  }
};

QTEST_GUILESS_MAIN(RestartTest)
#include "restart_test.moc"

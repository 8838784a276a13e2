// The real relay program, viewer link and steering program, with a test as their engine.
#include <sys/socket.h>

#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>
#include <csignal>
#include <thread>

#include "catalyst/wire/connection_file.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/protocol/command.h"
#include "tests/catalyst/relay_harness.h"
#include "tests/support/paths.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

bool are_samples_from(const Viewer::Heard& heard, uint64_t first, size_t bins = 5) {
  return std::ranges::all_of(heard.frames, [&](const auto& frame) {
    return encode_message(*frame) == encode_message(sample_frame(first++, bins));
  });
}

class Steer {
 public:
  Steer(const fs::path& place, const QStringList& words) {
    process_.start(program("spikehelm-steer").c_str(), QStringList{place.c_str()} + words);
    process_.waitForStarted(kPatienceMs);
  }

  int status() {
    process_.waitForFinished(kPatienceMs);
    const bool exited = process_.state() == QProcess::NotRunning;
    return exited && process_.exitStatus() == QProcess::NormalExit ? process_.exitCode() : -1;
  }
  QJsonObject outcome() { return QJsonDocument::fromJson(process_.readAllStandardOutput()).object(); }
  std::string errors() { return process_.readAllStandardError().toStdString(); }

 private:
  QProcess process_;
};

}  // namespace

class LinkTest : public QObject {
  Q_OBJECT

 private slots:
  void every_field_arrives_and_the_relay_leaves_nothing() {
    Engine engine;
    const fs::path file = engine.folder() / kConnectionFile;
    QVERIFY(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    const QJsonObject json = QJsonDocument::fromJson(read_file(file, 4096).c_str()).object();
    QCOMPARE(json["host"].toString(), "127.0.0.1");
    QCOMPARE(json["pid"].toInteger(), engine.relay().processId());

    Viewer viewer(engine);
    engine.send(sample_run());
    engine.send_frames(60);
    const Viewer::Heard heard = viewer.wait_for_frame(59);
    QCOMPARE(heard.runs.size(), 1U);
    QVERIFY(encode_message(heard.runs[0]) == encode_message(sample_run()));
    QVERIFY(are_samples_from(heard, 0));
    QVERIFY(heard.outcomes.empty());

    engine.signal_relay(SIGINT);
    engine.send_frames(20);
    engine.finish();
    QVERIFY(viewer.wait_for_close().finished);
    QCOMPARE(viewer.heard().frames.size(), 81U);
    QCOMPARE(engine.wait_for_relay(), 0);
    QVERIFY(fs::is_empty(engine.folder()));
    QCOMPARE(engine.relay().readAll(), "");
  }

  void a_library_s_thread_does_not_take_the_relay_s_signals() {
    qputenv("LD_PRELOAD", EARLY_THREAD);
    Engine engine;
    qunsetenv("LD_PRELOAD");
    Viewer viewer(engine);
    for (const int number : {SIGINT, SIGUSR1, SIGUSR2, SIGTERM}) engine.signal_relay(number);
    QVERIFY(has(viewer.wait_for_close().why, "told to stop"));
    QCOMPARE(engine.wait_for_relay(), 0);
  }

  void viewers_come_late_leave_and_come_again() {
    Engine engine;
    engine.send(sample_run());
    engine.send_frames(100);
    for (uint64_t newest = 99; newest < 102; ++newest) {
      Viewer late(engine), another(engine);
      QVERIFY(are_samples_from(late.wait_for_frame(newest), 0));
      QVERIFY(are_samples_from(another.wait_for_frame(newest), 0));
      Viewer hasty({engine.folder() / kConnectionFile, "steer", false});
      QVERIFY(are_samples_from(hasty.wait_for_frame(newest), newest));
      engine.send_frames(1);
    }
    Viewer{engine}.send("stop");
    QCOMPARE(engine.next_request().command, "stop");
  }

  void commands_arrive_unchanged_and_outcomes_reach_their_sender() {
    Engine engine;
    Viewer viewer({engine.folder(), "<b>my window\n"}), bystander({engine.folder(), "<b>my window\n"});
    const std::vector<std::string> commands = {"status",
                                               "status",
                                               "",
                                               "stimulate \"a <b> & 'c'\" &amp; &#60; ]]> \"/><Proxy/>",
                                               "  größe\t皮質\r\n\xff ",
                                               std::string("a\0b", 3),
                                               std::string(kMaxCommandBytes, '"')};
    std::vector<uint64_t> tickets;
    tickets.reserve(commands.size());
    for (const std::string& command : commands) tickets.push_back(viewer.send(command));
    engine.send(sample_run());
    for (size_t i = 0; i < commands.size(); ++i) {
      const Request request = engine.next_request();
      QVERIFY(request.command == commands[i]);
      QCOMPARE(request.ticket, tickets[i]);
      QCOMPARE(request.origin, "bmywindow-1");
      engine.answer(request);
      QCOMPARE(viewer.wait_for_outcomes(i + 1).outcomes[i].ticket, tickets[i]);
    }
    QVERIFY(bystander.wait_for_frame(commands.size() - 1).outcomes.empty());

    viewer.send(std::string(kMaxCommandBytes + 1, 'x'));
    viewer.send("pause");
    QVERIFY(has(viewer.wait_for_outcomes(commands.size() + 1).outcomes.back().reason, "512 bytes"));
    QCOMPARE(engine.next_request().command, "pause");
  }

  void a_flood_of_commands_is_slowed_and_then_cut_off() {
    Engine engine;
    Viewer viewer(engine);
    const auto start = LinkClock::now();
    for (int i = 0; i < 300; ++i) viewer.send("status");
    QVERIFY(has(viewer.wait_for_close().why, "256 commands"));
    QVERIFY(LinkClock::now() - start > 3s);
    for (uint64_t ticket = 1; ticket <= 256; ++ticket) QCOMPARE(engine.next_request().ticket, ticket);
    QVERIFY(!engine.poll_request());
  }

  void strangers_get_nothing() {
    Engine engine;
    engine.send(sample_run());
    engine.send_frames(3);
    Connection connection = read_connection(engine.folder());

    RawPeer old(engine);
    const Welcome mismatch = old.greet({connection.token, "link 0", "window"});
    QVERIFY(has(mismatch.refusal, "'link 0'") && has(mismatch.refusal, link_version()));
    QCOMPARE(old.receive_until_closed(), "");

    connection.token.back() ^= 1;
    RawPeer guesser(engine);
    QVERIFY(has(guesser.greet({connection.token, link_version(), "window"}).refusal, "token is wrong"));
    QCOMPARE(guesser.receive_until_closed(), "");
    write_connection_file(engine.folder() / "copy.json", connection);
    QVERIFY_THROWS_EXCEPTION(InputError, Viewer({engine.folder() / "copy.json", "window"}));

    RawPeer lost(engine);
    lost.send("GET / HTTP/1.1\r\n\r\n");
    QCOMPARE(lost.receive_until_closed(), "");

    std::vector<RawPeer> silent;
    silent.reserve(100);
    for (int i = 0; i < 100; ++i) silent.emplace_back(engine);
    QVERIFY(are_samples_from(Viewer(engine).wait_for_frame(2), 0));
    QCOMPARE(silent.back().receive_until_closed(), "");
  }

  void anything_but_command_text_is_refused() {
    Engine engine;
    engine.send(sample_run());
    Viewer viewer(engine);
    std::string foreign = to_steering_state({"", 1, "status"});
    foreign.replace(foreign.find("TextSource"), 10, "SphereSource");
    const std::vector<std::pair<std::string, std::string>> cases = {
        {reply_with(foreign), "no other ParaView state"},
        {reply_with(to_steering_state({"", 1, std::string(513, 'x')})), "512 bytes at most"},
        {word_message(tag::kStateSize, INT32_MAX), "the limit is 4096"},
        {std::string(8, '\xff'), "the limit is 4096"},
        {encode_tagged(12345, "unexpected"), "has no place"},
        {asking_for_update() + asking_for_update(), "has no place"},
        {reply_with("") + reply_with(""), "has no place"}};
    for (const auto& [bytes, reason] : cases) {
      RawPeer peer(engine);
      peer.join(engine);
      peer.send(bytes);
      QVERIFY2(has(peer.receive_until_closed(), reason), reason.c_str());
    }
    viewer.send("pause");
    QCOMPARE(engine.next_request().command, "pause");
  }

  void a_frozen_viewer_holds_up_nobody_and_misses_no_outcome() {
    constexpr size_t kBins = 4000;
    Engine engine({"--history-bytes", "1000000"});
    engine.send(sample_run());
    Viewer frozen(engine), lively(engine);
    RawPeer stuck(engine);
    stuck.join(engine);
    stuck.send(reply_with("").substr(0, 10));
    frozen.send("status");
    const Request request = engine.next_request();
    {
      const auto ice = frozen.freeze();
      for (uint64_t sequence = 0; sequence < 100; ++sequence) {
        sequence == 50 ? engine.answer(request) : engine.send_frames(1, kBins);
        QCOMPARE(lively.wait_for_frame(sequence).frames.size(), sequence + 1);
      }
    }
    const Viewer::Heard heard = frozen.wait_for_frame(99);
    QCOMPARE(heard.outcomes.size(), 1U);
    QVERIFY(heard.frames.size() < 50);
    QVERIFY(std::ranges::is_sorted(heard.frames, {}, &Frame::sequence));

    const auto ice = frozen.freeze();
    engine.finish();
    QVERIFY(lively.wait_for_close().finished);
  }

  void a_quiet_relay_is_told_from_a_frozen_one() {
    Engine engine;
    Viewer viewer({engine.folder(), "window", true, 3s});
    QTest::qSleep(4000);
    QVERIFY(viewer.heard().closings.empty());
    engine.signal_relay(SIGSTOP);
    Steer steer(engine.folder(), {"status"});
    QVERIFY(has(viewer.wait_for_close().why, "has not answered"));
    QCOMPARE(steer.status(), 1);
    QVERIFY(has(steer.errors(), "has not answered"));
  }

  void the_end_of_the_engine_is_explained_data() {
    QTest::addColumn<QString>("why");
    QTest::addColumn<int>("status");
    QTest::newRow("death") << "engine died" << 0;
    QTest::newRow("damage") << "cannot read the engine's feed" << 1;
    QTest::newRow("signal") << "told to stop" << 0;
  }

  void the_end_of_the_engine_is_explained() {
    QFETCH(QString, why);
    QFETCH(int, status);
    const std::string_view how = QTest::currentDataTag();
    Engine engine;
    Viewer viewer(engine);
    engine.send(sample_run());
    Steer steer(engine.folder(), {"step", "100"});
    engine.next_request();
    engine.send_frames(10);
    if (how == "damage") engine.send_bytes(std::string(12, '\xff'));
    if (how == "signal") engine.signal_relay(SIGTERM);
    if (how == "death") {
      engine.send_bytes(encode_message(sample_frame(10)).substr(0, 40));
      engine.die();
    }
    const Closing closing = viewer.wait_for_close();
    QVERIFY(!closing.finished && has(closing.why, why.toStdString()));
    QCOMPARE(viewer.heard().frames.size(), 10U);
    QCOMPARE(steer.status(), 1);
    QVERIFY(has(steer.errors(), why.toStdString()));
    QCOMPARE(engine.wait_for_relay(), status);
    QVERIFY(fs::is_empty(engine.folder()));
  }

  void a_stream_cut_anywhere_closes_the_link() {
    Engine engine;
    engine.send(sample_run());
    engine.send_frames(2);
    QVERIFY(are_samples_from(Viewer(engine).wait_for_frame(1), 0));
    RawPeer recorder(engine);
    recorder.greet({read_connection(engine.folder()).token, link_version(), "recorder"});
    recorder.send(word_message(tag::kViewerRanks, 1));
    std::string stream = encode_welcome({.origin = "window-1"});
    std::vector<size_t> cuts;
    for (Tagged message; message.tag != tag::kInformation;) {
      message = recorder.receive();
      cuts.insert(cuts.end(),
                  {stream.size(), stream.size() + 5, stream.size() + 8 + message.body.size() / 2});
      stream += encode_tagged(message.tag, message.body);
    }
    cuts.push_back(stream.size());

    const Descriptor listener = listen_on("127.0.0.1");
    const fs::path file = engine.folder() / "replay.json";
    write_connection_file(file, {"127.0.0.1", port_of(listener), "token"});
    for (const size_t cut : cuts) {
      const std::jthread replay([&] {
        Descriptor socket;
        wait_until([&] { return static_cast<bool>(socket = accept_from(listener)); }, "the viewer");
        const int descriptor = socket.get();
        RawPeer relay(std::move(socket));
        relay.send(stream.substr(0, cut));
        shutdown(descriptor, SHUT_WR);
        relay.receive_until_closed();
      });
      Viewer viewer({file, "window"});
      QCOMPARE(viewer.wait_for_close().why, "the connection was closed at the engine's end");
      QCOMPARE(viewer.heard().frames.size(), cut == stream.size() ? 2U : 0U);
    }
  }

  void steer_prints_outcomes() {
    Engine engine;
    engine.send(sample_run());
    Steer applied(engine.folder(), {"stimulate", "my área", "current=5", "duration=2"});
    const Request request = engine.next_request();
    QCOMPARE(request.command, "stimulate \"my área\" current=5 duration=2");
    engine.answer(request);
    QCOMPARE(applied.status(), 0);
    const QJsonObject outcome = applied.outcome();
    QCOMPARE(outcome["status"].toString(), "applied");
    QVERIFY(outcome["paused"].toBool());
    QCOMPARE(applied.errors(), "");

    Steer refused(engine.folder(), {"stimulate V9 current=5 duration=2"});
    engine.answer(engine.next_request(), false);
    QCOMPARE(refused.status(), 2);
    QCOMPARE(refused.outcome()["reason"].toString(), "no such area");
    QVERIFY(has(refused.errors(), "no such area"));

    Steer stop(engine.folder(), {"stop"});
    engine.answer(engine.next_request(), true, true);
    engine.die();
    QCOMPARE(stop.status(), 0);
    QCOMPARE(stop.outcome()["command"].toString(), "stop");
  }

  void steer_explains_why_it_cannot_steer() {
    Engine engine;
    engine.signal_relay(SIGKILL);
    engine.wait_for_relay();
    const auto fails = [&](const QStringList& words, int status, std::string_view reason) {
      Steer steer(engine.folder(), words);
      return steer.status() == status && has(steer.errors(), reason);
    };
    QVERIFY(fails({"status"}, 1, "the engine is gone"));
    QVERIFY(fails({}, 2, "usage"));
    Steer malformed(engine.folder(), {"pasue"});
    QCOMPARE(malformed.status(), 2);
    QCOMPARE(malformed.outcome()["status"].toString(), "refused");
    fs::remove(engine.folder() / kConnectionFile);
    fs::remove(engine.folder() / kWatchFile);
    QVERIFY(fails({"status"}, 2, "has no connection.json"));
    write_file(engine.folder() / "report.json", "{}");
    QVERIFY(fails({"status"}, 1, "the run has finished"));
  }

  void a_catalyst_script_sees_the_tables() {
    const QTemporaryDir scripts;
    const std::string script = scripts.filePath("rows.py").toStdString();
    write_file(
        script,
        "# script-version: 2.0\n"
        "from paraview import catalyst, simple\n"
        "options = catalyst.Options()\n"
        "sources = [simple.TrivialProducer(registrationName=name) for name in ('run_areas', 'frame_ranks')]\n"
        "def catalyst_execute(info):\n"
        "    rows = [source.GetDataInformation().GetNumberOfRows() for source in sources]\n"
        "    print('step', info.timestep, 'rows', *rows, flush=True)\n");
    Engine engine({"--script", script.c_str()});
    engine.send(sample_run());
    engine.send_frames(3);
    QByteArray output;
    wait_until(
        [&] {
          engine.relay().waitForReadyRead(100);
          return (output += engine.relay().readAll()).contains("step 2 rows 3 4") ||
                 engine.relay().state() != QProcess::Running;
        },
        "the script");
    engine.finish();
    QCOMPARE(engine.wait_for_relay(), 0);
    QVERIFY2((output += engine.relay().readAll()).contains("step 3 rows 3 4"), output);
  }
};

QTEST_GUILESS_MAIN(LinkTest)
#include "link_test.moc"

// Who may do what at the real relay's port.
#include <unistd.h>

#include <QTest>
#include <list>
#include <thread>

#include "catalyst/wire/connection_file.h"
#include "engine/base/files.h"
#include "tests/catalyst/relay_harness.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

// A state that stock Catalyst Live would load, and whose script would make `file`.
std::string state_that_writes(const fs::path& file) {
  return R"(<ParaView><ServerManagerState version="5.11.0">)"
         R"(<Proxy group="sources" type="ProgrammableSource" id="7" servers="1">)"
         R"(<Property name="Script" id="7.Script" number_of_elements="1"><Element index="0" value=)" +
         ("\"open('" + file.string() + "', 'w')\"") +
         R"(/></Property></Proxy><ProxyCollection name="sources"><Item id="7" name="mine"/>)"
         R"(</ProxyCollection></ServerManagerState></ParaView>)";
}

}  // namespace

class AccessTest : public QObject {
  Q_OBJECT

 private slots:
  void a_watch_token_sees_everything_and_steers_nothing() {
    Engine engine;
    const fs::path file = engine.folder() / kWatchFile;
    QVERIFY(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    const std::string steering_token = read_connection(engine.folder()).token;
    QVERIFY(!has(read_file(file, 4096), steering_token));
    engine.send(sample_run());
    engine.send_frames(5);

    Viewer watcher({file, "window"});
    QCOMPARE(watcher.wait_for_frame(4).frames.size(), 5U);
    watcher.send("stop");
    const Outcome refusal = watcher.wait_for_outcomes(1).outcomes[0];
    QVERIFY(!refusal.applied && has(refusal.reason, "no steering"));

    for (const char* command : {"stop", "status"}) {
      const Finished steer = spikehelm_program("steer " + qt_path(file) + " " + command);
      QCOMPARE(steer.status, 2);
      QVERIFY(steer.err.contains("no steering") && steer.json()["status"] == "refused");

      RawPeer heedless(engine);
      heedless.join(file);
      heedless.send(reply_with(to_steering_state({"", 1, command})));
      const std::string heard = heedless.receive_until_closed();
      QVERIFY(has(heard, "no steering") && !has(heard, steering_token));
    }

    // The feed keeps its order, so nothing of theirs came before this.
    Viewer{engine}.send("pause");
    const Request first = engine.next_request();
    QCOMPARE(first.command, "pause");
    engine.answer(first);
    QCOMPARE(watcher.wait_for_frame(5).frames.back()->outcomes.at(0).command, "pause");
  }

  void a_folder_gives_the_best_token_that_can_be_read() {
    const QTemporaryDir temporary;
    const fs::path folder = temporary.path().toStdString();
    write_watch_file(folder / kWatchFile, {"localhost", 1, "observer"});
    QCOMPARE(read_connection(folder).token, "observer");
    write_connection_file(folder / kConnectionFile, {"localhost", 1, "steerer"});
    QCOMPARE(read_connection(folder).token, "steerer");
    fs::permissions(folder / kConnectionFile, fs::perms::none);
    QCOMPARE(read_connection(folder).token, geteuid() == 0 ? "steerer" : "observer");
  }

  void watchers_cannot_lock_out_the_one_who_steers() {
    Engine engine;
    const Hello hello{read_connection(engine.folder() / kWatchFile).token, link_version(), "student"};
    std::list<RawPeer> crowd;
    for (int i = 0; i < 64; ++i) QVERIFY(crowd.emplace_back(engine).greet(hello).watch_only);
    const Welcome late = crowd.emplace_back(engine).greet(hello);
    QVERIFY(late.is_full && late.origin.empty() && has(late.refusal, "64 viewers"));
    for (int i = 0; i < 100; ++i) crowd.emplace_back(engine);

    Viewer{engine}.send("pause");
    QCOMPARE(engine.next_request().command, "pause");
    crowd.pop_front();
    wait_until([&] { return !RawPeer(engine).greet(hello).is_full; }, "a free place");
  }

  void paraview_state_is_refused_with_any_token_or_none() {
    Engine engine;
    engine.send(sample_run());
    const QTemporaryDir outside;
    const std::string state = state_that_writes(outside.filePath("proof").toStdString());
    for (const std::string_view name : {kConnectionFile, kWatchFile}) {
      RawPeer replying(engine), opening(engine);
      replying.join(engine.folder() / name);
      replying.send(reply_with(state));
      QVERIFY(has(replying.receive_until_closed(), "no other ParaView state"));
      opening.greet({read_connection(engine.folder() / name).token, link_version(), "raw"});
      opening.send(encode_tagged(tag::kFirstState, state));
      QVERIFY(has(opening.receive_until_closed(), "has no place"));
    }

    // Not even a well-formed command, nor one that follows hard on a wrong token.
    for (const std::string& sent : {state, to_steering_state({"", 1, "stop"})}) {
      const std::string live = word_message(tag::kViewerRanks, 1) + reply_with(sent);
      RawPeer stranger(engine), guesser(engine);
      stranger.send(live);
      QCOMPARE(stranger.receive_until_closed(), "");
      guesser.send(encode_hello({make_token(), link_version(), "raw"}) + live);
      QVERIFY(has(decode_welcome(guesser.receive()).refusal, "token is wrong"));
      QCOMPARE(guesser.receive_until_closed(), "");
    }

    Viewer{engine}.send("pause");
    QCOMPARE(engine.next_request().command, "pause");
    engine.send_frames(2);
    engine.finish();
    QCOMPARE(engine.wait_for_relay(), 0);
    QVERIFY(fs::is_empty(outside.path().toStdString()) && fs::is_empty(engine.folder()));
  }

  void a_greeting_is_limited_and_tells_strangers_nothing() {
    Engine engine;
    const std::string token = read_connection(engine.folder() / kWatchFile).token;
    RawPeer wordy(engine);
    wordy.send(encode_hello({token, link_version(), std::string(kMaxPeerMessageBytes, 'x')}));
    QCOMPARE(wordy.receive_until_closed(), "");
    for (const std::string& wrong : {std::string(), token.substr(1), token + token}) {
      const Welcome welcome = RawPeer(engine).greet({wrong, "link 0", "raw"});
      QVERIFY(welcome.origin.empty() && !has(welcome.refusal, link_version()));
    }
    const Welcome newer = RawPeer(engine).greet({token, "link 9, ParaView 7.0", "raw"});
    QVERIFY(newer.origin.empty() && has(newer.refusal, "link 9, ParaView 7.0") &&
            has(newer.refusal, link_version()));
  }

  void a_lagging_viewer_gets_every_frame_of_a_run_that_has_ended() {
    constexpr size_t kFrames = 200;
    Engine engine;
    std::atomic<size_t> frames = 0;
    std::atomic<bool> closed = false;
    const ViewerLink slow({engine.folder() / kWatchFile, "window"},
                          {.on_frame =
                               [&](const auto&) {
                                 std::this_thread::sleep_for(15ms);
                                 ++frames;
                               },
                           .on_close = [&](bool, const std::string&) { closed = true; }});
    engine.send(sample_run());
    engine.send_frames(kFrames - 1);
    engine.finish();
    engine.die();
    wait_until([&] { return closed.load(); }, "the link to close");
    QCOMPARE(frames.load(), kFrames);
    QCOMPARE(engine.wait_for_relay(), 0);
  }
};

QTEST_GUILESS_MAIN(AccessTest)
#include "access_test.moc"

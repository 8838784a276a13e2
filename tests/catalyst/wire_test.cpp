// The parsers that meet a peer's bytes or a user's file, and the rules for one peer.
#include <sys/socket.h>

#include <QRegularExpression>
#include <QTest>
#include <array>
#include <random>

#include "catalyst/relay/peer.h"
#include "catalyst/wire/connection_file.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/protocol/command.h"
#include "tests/catalyst/relay_harness.h"

using namespace spikehelm;
using namespace spikehelm::test;
using namespace std::chrono_literals;

namespace {

using Random = std::mt19937_64;

std::string random_text(Random& random, size_t max_bytes) {
  constexpr std::string_view kAwkward = "&#;<>\"' 0123456789";
  std::string text(random() % (max_bytes + 1), ' ');
  for (char& c : text)
    c = random() % 2 == 0 ? kAwkward[random() % kAwkward.size()] : static_cast<char>(random());
  return text;
}

std::string damaged(std::string bytes, Random& random) {
  const size_t at = random() % bytes.size();
  const size_t removed = random() % 3;
  return bytes.replace(at, removed, random_text(random, 2));
}

// The requests in a viewer's stream, fed in random pieces to a relay that always has an update under way.
std::vector<Request> requests_in(std::string_view stream, Random& random) {
  TaggedReader reader;
  PeerInput input;
  std::vector<Request> requests;
  while (!stream.empty()) {
    const std::string_view piece = stream.substr(0, 1 + random() % 200);
    stream.remove_prefix(piece.size());
    reader.feed(piece);
    while (const std::optional<Tagged> message = reader.next(kMaxPeerMessageBytes)) {
      if (input.is_idle()) input.expect_reply();
      if (const PeerInput::Event event = input.take(*message); event.request)
        requests.push_back(*event.request);
    }
  }
  return requests;
}

// One Peer on a socket pair, with a clock that the test sets.
struct PeerFixture {
  static Descriptor connect(std::optional<RawPeer>& other) {
    std::array<int, 2> ends{};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    other.emplace(Descriptor(ends[1]));
    return Descriptor(ends[0]);
  }

  void say(const std::string& bytes) {
    if (viewer) viewer->send(bytes);
    peer.serve(true, now);
  }
  void join(const std::string& token) {
    say(encode_hello({token, link_version(), "test"}) + word_message(tag::kViewerRanks, 1) +
        asking_for_update());
    peer.serve(false, now);  // the first update
  }
  std::string closing_message() { return viewer ? viewer->receive_until_closed() : ""; }

  std::optional<RawPeer> viewer;
  Peer::Time now = LinkClock::now();
  RelayState relay{
      Channel(Descriptor()), {{"steerer", Role::steer}, {"observer", Role::watch}}, History(1000)};
  Peer peer{connect(viewer), relay, now};
};

}  // namespace

class WireTest : public QObject {
  Q_OBJECT

 private slots:
  void any_command_survives_the_steering_state() {
    Random random(1);
    for (int trial = 0; trial < 2000; ++trial) {
      const Request sent{"", random() >> random() % 64, random_text(random, kMaxCommandBytes)};
      const std::string xml = to_steering_state(sent);
      QCOMPARE(std::ranges::count(xml, '<'), std::ranges::count(to_steering_state({}), '<'));
      const Request received = parse_steering_state(xml);
      QVERIFY(received.ticket == sent.ticket && received.command == sent.command);
    }
  }

  void a_damaged_state_is_refused_or_is_another_command() {
    Random random(2);
    int refusals = 0;
    for (int trial = 0; trial < 10000; ++trial) {
      const std::string xml = damaged(to_steering_state({"", 42, random_text(random, 100)}), random);
      try {
        QVERIFY(to_steering_state(parse_steering_state(xml)) == xml);
      } catch (const InputError&) {
        ++refusals;
      }
    }
    QVERIFY(refusals > 5000);
  }

  void a_viewers_stream_parses_in_any_pieces_and_damage_is_only_refused() {
    Random random(3);
    int refusals = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const std::string command = random_text(random, 30);
      const std::string stream = word_message(tag::kViewerRanks, 1) + reply_with("") + asking_for_update() +
                                 reply_with(to_steering_state({"", 1, command})) + reply_with("");
      const std::vector<Request> requests = requests_in(stream, random);
      QVERIFY(requests.size() == 1 && requests[0].command == command);
      try {
        QVERIFY(requests_in(damaged(stream, random), random).size() <= 1);
      } catch (const InputError&) {
        ++refusals;
      }
    }
    QVERIFY(refusals > 1000);
  }

  void no_damaged_greeting_is_admitted_without_the_token() {
    Random random(4);
    int admitted = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const std::string hello =
          damaged(encode_hello({"steerer", link_version(), random_text(random, 60)}), random);
      PeerFixture fixture;
      fixture.say(hello);
      if (!fixture.peer.is_admitted()) continue;
      ++admitted;
      QVERIFY(hello.find("steerer") != std::string::npos);
      QVERIFY(QRegularExpression("^[A-Za-z0-9_]{1,24}-1$").match(fixture.peer.origin().c_str()).hasMatch());
    }
    QVERIFY(admitted > 0 && admitted < 1000);
  }

  void tokens_match_only_themselves() {
    const std::string token = make_token();
    QCOMPARE(token.size(), 32U);
    QVERIFY(token_matches(token, token));
    for (const std::string& other : {make_token(), token + "0", token.substr(1), std::string()}) {
      QVERIFY(!token_matches(other, token));
    }
  }

  void only_the_steering_role_reaches_the_engine() {
    const std::string reply = reply_with(to_steering_state({"", 1, "stop"}));
    PeerFixture steerer, observer;
    steerer.join("steerer");
    steerer.say(reply);
    QVERIFY(steerer.relay.feed.unsent() > 0);
    observer.join("observer");
    QVERIFY(observer.peer.is_admitted());
    observer.say(reply);
    QCOMPARE(observer.relay.feed.unsent(), 0U);
    QVERIFY(observer.closing_message().find("no steering") != std::string::npos);
  }

  void places_are_limited_and_a_silent_peer_loses_its_own() {
    PeerFixture full;
    full.relay.steering = 64;
    full.join("steerer");
    QVERIFY(full.closing_message().find("64 viewers") != std::string::npos);

    PeerFixture silent;
    silent.join("steerer");
    silent.peer.serve(false, silent.now + 59s);
    QCOMPARE(silent.relay.steering, 1U);
    silent.peer.serve(false, silent.now + 61s);
    QCOMPARE(silent.relay.steering, 0U);
    QVERIFY(silent.closing_message().find("no reply") != std::string::npos);
  }

  void an_ending_run_waits_for_a_peer_only_while_it_answers() {
    PeerFixture fixture;
    fixture.join("observer");
    fixture.relay.ending = Closing{true, "the run has finished"};
    fixture.peer.serve(false, fixture.now + 3s);
    QVERIFY(fixture.peer.is_admitted());
    fixture.peer.serve(false, fixture.now + 5s);
    QVERIFY(has(fixture.closing_message(), "the run has finished"));
  }

  void a_stranger_has_five_seconds() {
    PeerFixture fixture;
    fixture.say(encode_hello({"steerer", link_version(), "slow"}).substr(0, 20));
    fixture.peer.serve(false, fixture.now + 4s);
    QVERIFY(!fixture.peer.is_gone());
    fixture.peer.serve(false, fixture.now + 6s);
    QVERIFY(fixture.peer.is_gone());
  }

  void updates_and_commands_are_rationed() {
    const std::string command = reply_with(to_steering_state({"", 1, "status"}));
    for (const auto& [token, reply] :
         {std::pair("steerer", command), std::pair("observer", reply_with(""))}) {
      PeerFixture fixture;
      fixture.join(token);
      int rounds = 0;
      for (const Peer::Time end = fixture.now + 2s; fixture.now < end; ++rounds) {
        fixture.say(reply + asking_for_update());
        const bool must_wait =
            fixture.peer.due() < fixture.now + 1s;  // otherwise its next update has gone out
        if (must_wait) fixture.now = fixture.peer.due();
        fixture.peer.serve(false, fixture.now);
        QVERIFY(fixture.peer.is_admitted());
        while (fixture.viewer && fixture.viewer->receive().tag != tag::kIdCount) continue;
      }
      // A burst of one second's worth, and two seconds.
      QVERIFY(std::abs(rounds - (reply == command ? 150 : 300)) <= 2);
    }
  }

  void commands_for_a_deaf_engine_do_not_pile_up() {
    PeerFixture fixture;
    fixture.join("steerer");
    fixture.relay.feed.queue(std::string((1 << 20) + 1, 'x'));
    fixture.say(reply_with(to_steering_state({"", 1, "status"})));
    QVERIFY(has(fixture.closing_message(), "not taking commands"));
  }

  void old_frames_wait_for_the_peers_turn() {
    PeerFixture fixture;
    fixture.relay.history = History(100'000);
    while (fixture.relay.history.is_recent(0))
      fixture.relay.history.add({{"text", std::vector{std::string(300, 'x')}}});
    fixture.join("observer");
    QVERIFY(fixture.peer.waits_to_catch_up(fixture.now) && fixture.peer.next_frame() == 0);
    fixture.relay.catching_up = &fixture.peer;
    fixture.peer.serve(false, fixture.now);
    QCOMPARE(fixture.peer.next_frame(), 16U);
  }

  void the_history_keeps_the_newest_frames_that_fit() {
    Random random(5);
    History history(2000);
    for (uint64_t index = 0; index < 500; ++index) {
      history.add({{"text", std::vector{random_text(random, index % 50 == 0 ? 5000 : 300)}}});
      QCOMPARE(history.at(history.newest()).index, index);
      size_t bytes = 0;
      for (uint64_t i = history.first(); i < history.end(); ++i) bytes += history.at(i).packed.size();
      QVERIFY(bytes <= 2000 || history.first() == index);
      if (index % 50 == 49) QVERIFY(bytes > 2000 - 320);
      QVERIFY(history.is_recent(index) && (history.first() == 0 || !history.is_recent(history.first() - 1)));
    }
  }

  void bad_connection_files_are_refused_by_name() {
    const QTemporaryDir folder;
    const std::string file = folder.filePath("copy.json").toStdString();
    const auto refusal = [&](const std::string& text) {
      write_file(file, text);
      try {
        read_connection(file);
        return QString();
      } catch (const InputError& error) {
        return QString(error.what());
      }
    };
    QVERIFY_THROWS_EXCEPTION(InputError, read_connection(file));
    write_connection_file(file, {"localhost", 65535, "abc"});
    QCOMPARE(read_connection(file).port, 65535);
    const std::string good = read_file(file, 4096);
    const auto with = [&](const char* from, const char* to) {
      return QString(good.c_str()).replace(from, to).toStdString();
    };
    std::string as_windows_saves_it = "\xFF\xFE";
    for (const char c : with("\n", "\r\n")) as_windows_saves_it += {c, '\0'};
    QCOMPARE(refusal(as_windows_saves_it), "");
    QCOMPARE(read_connection(file).token, "abc");
    QVERIFY(refusal(with(": 65535", ": 65536")).contains("port"));
    QVERIFY(refusal(with(": 65535", ": -1")).contains("port"));
    QVERIFY(refusal(with("\"abc\"", "7")).contains("token"));
    QVERIFY(refusal(with("localhost", "local\\u0000host")).contains("host"));
    QVERIFY(refusal(with("\"format\": 1", "\"format\": 2")).contains("format 2"));
    QVERIFY(refusal(std::string(4000, '[')).contains("not a connection file"));
    QVERIFY(refusal(std::string(5000, ' ')).contains("limit"));
    Random random(6);
    for (int trial = 0; trial < 1000; ++trial) {
      const QString message = refusal(damaged(good, random));
      QVERIFY(message.isEmpty() || message.startsWith(file.c_str()));
    }
  }
};

QTEST_GUILESS_MAIN(WireTest)
#include "wire_test.moc"

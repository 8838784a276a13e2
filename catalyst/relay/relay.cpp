#include "catalyst/relay/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <future>
#include <list>

#include "catalyst/relay/listener.h"
#include "catalyst/relay/live_encoder.h"
#include "catalyst/relay/peer.h"
#include "catalyst/relay/pipelines.h"
#include "engine/base/error.h"
#include "engine/base/overloaded.h"
#include "engine/protocol/message.h"
#include "engine/protocol/relay_heartbeat.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;
using Time = Peer::Time;

constexpr auto kTimeToCatchUp = 30s;     // after the run has ended
constexpr auto kTimeToHandOver = 500ms;  // the same, when another relay is to follow
constexpr auto kTimeToSendClosing = 500ms;
constexpr auto kGraceOnSignal = 500ms;  // the engine may have got the same signal, and be ending in order
constexpr auto kHeartbeatPeriod = 100ms;
// A batch system may end the relay with the job, so rank 0 waits briefly for viewers that keep up.
constexpr auto kWaitForViewers = 300ms;
constexpr size_t kMaxUnadmitted = 64;
constexpr int kAcceptsPerPass = 8;

// Gives a descriptor that is readable after SIGTERM or SIGHUP; a handler might be replaced by ParaView's own.
// SIGINT and the user signals stay blocked: a whole job may get them, and the engine acts on them.
Descriptor take_over_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGHUP);
  Descriptor stop_signals(signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!stop_signals) fail("cannot watch for signals: {}", std::strerror(errno));
  for (const int number : {SIGINT, SIGUSR1, SIGUSR2}) sigaddset(&signals, number);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);

  // OpenBLAS, which ParaView may load, starts threads before main(). They block no signal, so a handler
  // passes theirs on to this thread.
  static pthread_t main_thread;
  main_thread = pthread_self();
  struct sigaction action {};
  action.sa_handler = [](int number) { pthread_kill(main_thread, number); };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGTERM, SIGHUP, SIGINT, SIGUSR1, SIGUSR2}) sigaction(number, &action, nullptr);
  return stop_signals;
}

Descriptor adopt_feed(int descriptor) {
  int type = 0;
  socklen_t size = sizeof type;
  if (getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &size) != 0 || type != SOCK_STREAM) {
    refuse("descriptor {} is not a stream socket; `spikehelm run --listen` starts the relay", descriptor);
  }
  return adopt_descriptor(descriptor);
}

void send_heartbeat(const Descriptor& socket, Heartbeat state) {
  send(socket.get(), &state, sizeof state, MSG_DONTWAIT | MSG_NOSIGNAL);
}

// mpirun does not exit while any process has a rank's streams open.
void close_standard_streams() {
  std::fflush(nullptr);
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), stream);
}

class Relay {
 public:
  Relay(Descriptor feed, const RelayOptions& options, Pipelines& pipelines)
      : state_{Channel(std::move(feed)), {}, History(options.history_bytes), options.restarts},
        pipelines_(pipelines) {
    if (!options.listen) return;
    const Endpoint& endpoint = listener_.emplace(options).endpoint();
    state_.tokens = {{endpoint.steering_token, Role::steer}, {endpoint.watching_token, Role::watch}};
  }

  void run(const Descriptor& stop_signals) {
    for (Time stop = Time::max(); !state_.ending;) {
      const bool stopping = stop != Time::max();
      if (poll_once(stop, stopping ? -1 : stop_signals.get())) stop = LinkClock::now() + kGraceOnSignal;
      if (LinkClock::now() >= stop) end({false, "the engine's relay was told to stop"});
    }
  }

  // After run(). It makes no use of Catalyst.
  void finish_serving_peers() {
    serve_remaining_peers(hands_over_ ? kTimeToHandOver : kTimeToCatchUp);
    for (Peer& peer : peers_) peer.skip_to_end(LinkClock::now());
    serve_remaining_peers(kTimeToSendClosing);
    if (!feed_error_.empty()) fail("{}", feed_error_);
  }

 private:
  enum Watched { kSignals, kFeed, kListener, kFirstPeer };

  // Sleeps until there is work or `latest` has come, and does the work. True if a signal is waiting.
  bool poll_once(Time latest, int signals = -1) {
    std::vector<pollfd> watched = {
        {signals, POLLIN, 0},
        {state_.ending ? -1 : state_.feed.descriptor(), state_.feed.poll_events(), 0},
        {listener_ ? listener_->endpoint().socket.get() : -1, POLLIN, 0}};
    for (const Peer& peer : peers_) {
      watched.push_back({peer.channel().descriptor(), peer.channel().poll_events(), 0});
      latest = std::min(latest, peer.due());
    }
    const auto sleep = std::chrono::ceil<std::chrono::milliseconds>(latest - LinkClock::now());
    poll(watched.data(), watched.size(), static_cast<int>(std::clamp<int64_t>(sleep.count(), 0, 60'000)));
    const auto readable = [&](size_t index) { return (watched[index].revents & ~POLLOUT) != 0; };

    // One time for the whole pass, so that slow work for one peer never counts against another.
    const Time now = LinkClock::now();
    if (readable(kFeed)) read_feed();
    choose_who_catches_up(now);
    size_t index = kFirstPeer;
    for (Peer& peer : peers_) peer.serve(readable(index++), now);
    peers_.remove_if([](const Peer& peer) { return peer.is_gone(); });
    state_.feed.flush();
    if (readable(kListener)) accept_peers();
    return readable(kSignals);
  }

  // Old frames are slow to encode. Only one peer gets some in a pass, so that those who keep up hardly wait.
  // Every other time it is the nearest to the present, or a quick viewer that once fell behind would be held
  // to the pace of the slow ones for good.
  void choose_who_catches_up(Time now) {
    const auto comes_first = [&](const Peer& a, const Peer& b) {
      return nearest_first_ ? a.next_frame() > b.next_frame() : a.last_round() < b.last_round();
    };
    const Peer* chosen = nullptr;
    for (const Peer& peer : peers_) {
      if (peer.waits_to_catch_up(now) && (chosen == nullptr || comes_first(peer, *chosen))) chosen = &peer;
    }
    if (chosen != nullptr) nearest_first_ = !nearest_first_;
    state_.catching_up = chosen;
  }

  void serve_remaining_peers(std::chrono::milliseconds limit) {
    const Time deadline = LinkClock::now() + limit;
    while (!peers_.empty() && LinkClock::now() < deadline) poll_once(deadline);
  }

  void accept_peers() {
    for (int count = 0; listener_ && count < kAcceptsPerPass; ++count) {
      Descriptor socket = accept_from(listener_->endpoint().socket);
      if (!socket) return;
      // The oldest connection that is not admitted is closed, so that silent connections cannot lock a viewer
      // out.
      if (peers_.size() - state_.watching - state_.steering >= kMaxUnadmitted) {
        peers_.erase(std::ranges::find_if(peers_, [](const Peer& peer) { return !peer.is_admitted(); }));
      }
      peers_.emplace_back(std::move(socket), state_, LinkClock::now());
    }
  }

  // The feed has priority: a few megabytes of it may be read before any peer is served.
  void read_feed() {
    try {
      for (int reads = 0; reads < 64 && !state_.ending; ++reads) {
        const std::optional<std::string> bytes = state_.feed.read();
        if (!bytes) return end_with_run({false, "the engine died before the run had finished"});
        if (bytes->empty()) return;
        reader_.feed(*bytes);
        while (const std::optional<Message> message = reader_.next()) {
          std::visit(Overloaded{[&](const RunInfo& run) { take_run(run); },
                                [&](const Frame& frame) { take_frame(frame); }, [](const Request&) {}},
                     *message);
        }
      }
    } catch (const InputError& error) {
      feed_error_ = fmt::format("the relay cannot read the engine's feed: {}", error.what());
      end({false, feed_error_});
    }
  }

  void take_run(const RunInfo& run) {
    Columns columns = to_columns(run);
    state_.run_extract = live::extract(kRunExtract, columns);
    if (listener_) listener_->add_to_registry(run);
    pipelines_.publish_run(columns);
  }

  void take_frame(const Frame& frame) {
    Columns columns = to_columns(frame);
    for (; branches_ < frame.branches.size(); ++branches_)
      state_.history.drop_from(frame.branches[branches_].restart_ms);
    const auto entry = state_.history.add(columns, frame.begin_ms);
    state_.frames = frame.sequence + 1;
    if (frame.ranks.empty()) return;  // it is from before a resume, and only for viewers to look back at
    for (const Outcome& outcome : frame.outcomes) {
      for (Peer& peer : peers_) {
        if (!frame.repeated && peer.origin() == outcome.origin) peer.keep_outcome_frame(entry);
      }
    }
    if (frame.end_ms > frame.begin_ms) pipelines_.publish_frame(columns, frame.sequence);
    if (frame.finished) end_with_run({true, "the run has finished"});
  }

  void end_with_run(const Closing& closing) {
    if (listener_) listener_->note_end_of_run();
    end(closing);
  }

  void end(const Closing& closing) {
    if (!state_.ending) state_.ending = closing;
    if (listener_) hands_over_ = listener_->is_handed_over();
    listener_.reset();
  }

  RelayState state_;
  Pipelines& pipelines_;
  std::optional<Listener> listener_;
  MessageReader reader_;
  std::list<Peer> peers_;
  std::string feed_error_;
  size_t branches_ = 0;
  bool hands_over_ = false, nearest_first_ = false;
};

}  // namespace

void run_relay(const RelayOptions& options) {
  Descriptor feed = adopt_feed(options.feed);
  const Descriptor stop_signals = take_over_signals();
  const Descriptor heartbeat = adopt_descriptor(options.heartbeat);
  std::optional<Pipelines> pipelines(std::in_place, options);
  Relay relay(std::move(feed), options, *pipelines);
  relay.run(stop_signals);

  // Rank 0 waits for scripts to finalise, but not for slow viewers.
  const Time deadline = LinkClock::now() + kWaitForViewers;
  alarm(kSecondsToFinalize);
  std::future<void> serving = std::async(std::launch::async, [&] { relay.finish_serving_peers(); });
  const std::future<void> finalizing = std::async(std::launch::async, [&] { pipelines.reset(); });
  while (finalizing.wait_for(kHeartbeatPeriod) == std::future_status::timeout)
    send_heartbeat(heartbeat, Heartbeat::working);
  const bool has_slow_viewers = heartbeat && serving.wait_until(deadline) == std::future_status::timeout;
  if (has_slow_viewers) close_standard_streams();
  send_heartbeat(heartbeat, has_slow_viewers ? Heartbeat::serving_viewers : Heartbeat::exiting);
  alarm(kSecondsToFinalize);  // a fresh limit, for the viewers and the exit
  serving.get();
}

}  // namespace spikehelm

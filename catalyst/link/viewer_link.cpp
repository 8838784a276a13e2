#include "catalyst/link/viewer_link.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>
#include <thread>

#include "catalyst/link/live_receiver.h"
#include "catalyst/wire/protocol.h"
#include "engine/base/error.h"
#include "engine/protocol/command.h"
#include "engine/protocol/message.h"

namespace spikehelm {
namespace {

constexpr std::chrono::milliseconds kTimeToSendQueued{300};
constexpr std::chrono::milliseconds kQuietPoll{250};

Descriptor connect_to_relay(const Connection& connection, const ViewerLink::Options& options) {
  try {
    return connect_to(connection.host, connection.port, options.patience);
  } catch (const std::runtime_error& error) {
    fail("{}: the engine is gone: nothing answers at {}:{} ({})", options.connection.string(),
         connection.host, connection.port, error.what());
  }
}

}  // namespace

class ViewerLink::Worker {
 public:
  Worker(const Options& options, const Connection& connection, Handlers handlers)
      : handlers_(std::move(handlers)),
        patience_(options.patience),
        channel_(connect_to_relay(connection, options)) {
    if (!wakeup_) fail("cannot attach: {}", std::strerror(errno));
    greet(options, connection);
    thread_ = std::thread([this] { run(); });
  }

  ~Worker() {
    detaching_ = true;
    {
      std::unique_lock lock(mutex_);
      progress_.wait_for(lock, kTimeToSendQueued, [&] { return queue_.empty() || closed_; });
    }
    shutdown(channel_.descriptor(), SHUT_RDWR);
    thread_.join();
  }

  uint64_t send(std::string command) {
    const std::lock_guard lock(mutex_);
    ++last_ticket_;
    if (!closed_) queue_.push_back({welcome_.origin, last_ticket_, std::move(command)});
    eventfd_write(wakeup_.get(), 1);
    return last_ticket_;
  }

  const Welcome& welcome() const { return welcome_; }

 private:
  void greet(const Options& options, const Connection& connection) {
    const std::string place = options.connection.string();
    channel_.queue(
        encode_hello({connection.token, link_version(), options.name.substr(0, 256), options.wants_history}));
    try {
      welcome_ = decode_welcome(receive(kMaxPeerMessageBytes));
    } catch (const InputError&) {
      fail("{}: the engine is gone: another program answers at {}:{}", place, connection.host,
           connection.port);
    } catch (const std::runtime_error& error) {
      fail("{}: {}", place, error.what());
    }
    if (welcome_.is_full) fail("{}: {}", place, welcome_.refusal);
    if (welcome_.origin.empty()) refuse("{}: {}", place, welcome_.refusal);
  }

  // Waits for bytes from the relay or, if `or_command`, for a call of send().
  void wait(bool or_command) {
    channel_.flush();
    std::array<pollfd, 2> watched = {
        {{channel_.descriptor(), channel_.poll_events(), 0}, {wakeup_.get(), POLLIN, 0}}};
    // Only whole quiet polls count as silence, so that a slow handler or a suspended viewer is not taken
    // for a frozen relay.
    if (poll(watched.data(), or_command ? 2 : 1, kQuietPoll.count()) == 0) silence_ += kQuietPoll;
    if (eventfd_t count = 0; watched[1].revents != 0) eventfd_read(wakeup_.get(), &count);

    const std::optional<std::string> bytes = channel_.read();
    if (!bytes) fail("the connection was closed at the engine's end");
    reader_.feed(*bytes);
    if (!bytes->empty()) silence_ = {};
    if (silence_ >= patience_) {
      fail("the engine's relay has not answered for {:g} s",
           std::chrono::duration<double>(patience_).count());
    }
  }

  Tagged receive(size_t max_bytes) {
    for (;; wait(false)) {
      if (std::optional<Tagged> message = reader_.next(max_bytes)) return std::move(*message);
    }
  }

  LiveTransport transport() {
    const auto send_message = [this](int tag, std::string_view body) {
      channel_.queue(encode_tagged(tag, body));
      if (tag == tag::kState) state_fetched_ = true;
    };
    const auto receive_message = [this](int tag, size_t max_bytes) {
      Tagged message = receive(max_bytes);
      if (message.tag != tag) fail("the relay sent message {} in place of {}", message.tag, tag);
      return std::move(message.body);
    };
    return {send_message, receive_message};
  }

  void run() {
    Closing closing;
    try {
      closing = receive_until_closing();
    } catch (const std::exception& error) {
      closing = {finished_, finished_ ? "the run has finished" : error.what()};
    }
    shutdown(channel_.descriptor(), SHUT_RDWR);
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    progress_.notify_all();
    notify(handlers_.on_close, closing.finished, closing.why);
  }

  // Live holds one state at a time, so a command stays first in the queue until the relay has fetched it.
  Closing receive_until_closing() {
    LiveReceiver live(transport());
    for (bool offered = false;;) {
      if (!offered) offered = offer_command(live);
      if (reader_.empty()) {
        wait(true);
        continue;
      }
      const std::vector<LiveReceiver::Extract> extracts = live.answer_call();
      channel_.flush();
      if (std::exchange(state_fetched_, false)) {
        drop_first_command();
        offered = false;
      }
      for (const auto& [name, columns] : extracts) {
        if (name == kClosingExtract) return from_columns<Closing>(columns);
        if (name == kRunExtract) take_run(from_columns<RunInfo>(columns));
        if (name == kFrameExtract) take_frame(from_columns<Frame>(columns));
      }
    }
  }

  bool offer_command(LiveReceiver& live) {
    while (const std::optional<Request> request = first_command()) {
      if (!welcome_.watch_only && request->command.size() <= kMaxCommandBytes) {
        live.offer_state(to_steering_state(*request));
        return true;
      }
      drop_first_command();
      notify(handlers_.on_outcome,
             Outcome{welcome_.origin, request->ticket, request->command, time_ms_, false,
                     welcome_.watch_only
                         ? kWatchOnlyRefusal
                         : fmt::format("a command may have {} bytes at most", kMaxCommandBytes)});
    }
    return false;
  }

  std::optional<Request> first_command() {
    const std::lock_guard lock(mutex_);
    return queue_.empty() ? std::nullopt : std::optional(queue_.front());
  }

  void drop_first_command() {
    const std::lock_guard lock(mutex_);
    queue_.pop_front();
    progress_.notify_all();
  }

  void take_run(RunInfo run) {
    if (run_) fail("the relay described the run twice");
    check_consistent(run);
    notify(handlers_.on_run, run_.emplace(std::move(run)));
  }

  void take_frame(Frame received) {
    if (!run_) fail("the relay sent a frame before it described the run");
    check_consistent(received, *run_);
    const auto frame = std::make_shared<const Frame>(std::move(received));
    time_ms_ = frame->end_ms;
    finished_ = frame->finished;
    notify(handlers_.on_frame, frame);
    for (const Outcome& outcome : frame->outcomes) {
      // An outcome that is repeated, or is from before a resume, has no ticket.
      if (outcome.origin == welcome_.origin && outcome.ticket != 0) notify(handlers_.on_outcome, outcome);
    }
  }

  void notify(const auto& handler, const auto&... values) const {
    if (handler && !detaching_) handler(values...);
  }

  const Handlers handlers_;
  const std::chrono::milliseconds patience_;
  Welcome welcome_;

  // The link's thread alone uses these.
  Channel channel_;
  TaggedReader reader_;
  std::chrono::milliseconds silence_{0};
  std::optional<RunInfo> run_;
  double time_ms_ = 0;
  bool finished_ = false;
  bool state_fetched_ = false;

  const Descriptor wakeup_{eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
  std::atomic<bool> detaching_ = false;
  std::mutex mutex_;  // guards the three members after progress_
  std::condition_variable progress_;
  std::deque<Request> queue_;
  uint64_t last_ticket_ = 0;
  bool closed_ = false;

  std::thread thread_;
};

ViewerLink::ViewerLink(const Options& options, Handlers handlers) {
  const Connection connection = options.address ? *options.address : read_connection(options.connection);
  LiveReceiver::prepare_process();
  worker_ = std::make_unique<Worker>(options, connection, std::move(handlers));
}

ViewerLink::~ViewerLink() = default;

uint64_t ViewerLink::send(std::string command) { return worker_->send(std::move(command)); }

bool ViewerLink::is_watch_only() const { return worker_->welcome().watch_only; }

uint64_t ViewerLink::frames_at_joining() const { return worker_->welcome().frames; }

}  // namespace spikehelm

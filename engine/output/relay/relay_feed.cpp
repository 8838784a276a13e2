#include "engine/output/relay/relay_feed.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cmath>

#include "engine/base/error.h"
#include "engine/base/run_files.h"

namespace spikehelm {
namespace {

// docs/security.md lists these limits.
constexpr size_t kMostUnsentBytes = size_t{64} << 20;
constexpr size_t kMostRepeatedBytes = size_t{1} << 20;
constexpr unsigned kMostRestartsInARow = 5;
constexpr double kFirstDelaySeconds = 0.1;
constexpr double kHealthySeconds = 60;  // a relay that has run this long resets the count of exits in a row
constexpr double kSecondsToExit = 2;

}  // namespace

RelayFeed::RelayFeed(const RunInfo& run, std::filesystem::path connection_file,
                     std::vector<std::string> command)
    : connection_file_(std::move(connection_file)),
      command_(std::move(command)),
      handover_(std::in_place, SOCK_DGRAM),
      run_(encode_message(run)) {
  start();
}

void RelayFeed::close() {
  if (is_gone()) return;
  if (relay_) {
    relay_->wait_for_exit([&, feed = relay_->feed()] {
      const bool took_some = flush();
      if (unsent_.empty()) shutdown(feed, SHUT_WR);
      return took_some;
    });
  }
  relay_.reset();
  handover_.reset();
  remove_files();
  enter(State::given_up);
}

void RelayFeed::remove_files() const {
  std::error_code ignored;
  for (const std::filesystem::path& file : {connection_file_.parent_path() / kWatchFile, connection_file_}) {
    std::filesystem::remove(file, ignored);
    std::filesystem::remove(file.string() + ".partial", ignored);
  }
}

void RelayFeed::enter(State state) {
  if (state_ == State::running && in_state_.elapsed() > kHealthySeconds) exits_in_a_row_ = 0;
  state_ = state;
  in_state_.lap();
}

void RelayFeed::start() {
  std::vector<std::string> words = command_;
  words.insert(words.begin() + 1,
               {"--connection-file", connection_file_, "--restarts", std::to_string(restarts_)});
  if (handover_) relay_.emplace(words, *handover_);
  reader_ = {};
  enter(State::running);
  // What the old relay took last may not have reached its viewers, and a paused engine sends nothing new.
  unsent_.insert(unsent_.begin(), std::move_iterator(sent_.begin()), std::move_iterator(sent_.end()));
  unsent_bytes_ += std::exchange(sent_bytes_, 0);
  sent_.clear();
  if (unsent_.empty() || unsent_.front() != run_) {
    unsent_.push_front(run_);
    unsent_bytes_ += run_.size();
  }
  sent_of_first_ = 0;
  flush();
}

void RelayFeed::restart_if_due() {
  if (state_ == State::exiting && relay_) {
    if (in_state_.elapsed() > kSecondsToExit) relay_->process().kill();
    // A relay that has refused its arguments would do so again.
    if (const auto exit = relay_->process().ended())
      handle_exit(exit->describe(), exit->status == kExitBadInput);
  }
  if (state_ != State::awaiting_restart) return;
  if (in_state_.elapsed() < std::ldexp(kFirstDelaySeconds, static_cast<int>(exits_in_a_row_) - 1)) return;
  try {
    ++restarts_;
    start();
  } catch (const std::runtime_error& error) {
    handle_exit(fmt::format("did not start ({})", error.what()), false);
  }
}

void RelayFeed::handle_exit(const std::string& how, bool is_final) {
  relay_.reset();
  if (!is_final && ++exits_in_a_row_ <= kMostRestartsInARow) {
    print_error(fmt::format("the relay {}; starting it again", how));
    return enter(State::awaiting_restart);
  }
  print_error(fmt::format("the relay {}{}; the run goes on, but cannot be watched or steered", how,
                          is_final ? "" : fmt::format(", after {} restarts in a row", kMostRestartsInARow)));
  enter(State::given_up);
  handover_.reset();  // which closes the port
  remove_files();
  sent_.clear();
  unsent_.clear();
}

void RelayFeed::on_frame(const Frame& frame, const std::string& encoded) {
  if (is_gone()) return;
  const bool full = unsent_bytes_ > kMostUnsentBytes;
  if (full && !dropping_)
    print_error("the relay is not reading; viewers will miss frames that the recording keeps");
  dropping_ = full;
  if (!full || frame.finished || !frame.outcomes.empty()) queue(encoded);
  flush();
}

void RelayFeed::queue(std::string message) {
  unsent_bytes_ += message.size();
  unsent_.push_back(std::move(message));
}

// True if the relay took anything. A dead one is noticed by next_request(), as the end of the stream.
bool RelayFeed::flush() {
  bool took_some = false;
  while (relay_ && !unsent_.empty()) {
    const std::string_view rest = std::string_view(unsent_.front()).substr(sent_of_first_);
    const ssize_t sent = send(relay_->feed(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) break;
    took_some = true;
    sent_of_first_ += sent;
    if (sent_of_first_ < unsent_.front().size()) continue;
    unsent_bytes_ -= sent_of_first_;
    sent_bytes_ += std::exchange(sent_of_first_, 0);
    sent_.push_back(std::move(unsent_.front()));
    unsent_.pop_front();
    for (; sent_bytes_ > kMostRepeatedBytes && sent_.size() > 1; sent_.pop_front()) {
      sent_bytes_ -= sent_.front().size();
    }
  }
  return took_some;
}

std::optional<Request> RelayFeed::next_request(double patience_s) {
  restart_if_due();
  flush();
  for (const Stopwatch watch;;) {
    try {
      while (std::optional<Message> message = state_ == State::running ? reader_.next() : std::nullopt) {
        if (auto* request = std::get_if<Request>(&*message)) return std::move(*request);
      }
    } catch (const InputError&) {
      print_error("the relay sent a damaged message");
      if (relay_) relay_->process().kill();
      enter(State::exiting);
    }
    pollfd readable{relay_ && state_ == State::running ? relay_->feed() : -1, POLLIN, 0};
    const timespec timeout{0, static_cast<long>(std::max(patience_s - watch.elapsed(), 0.0) * 1e9)};
    if (ppoll(&readable, 1, &timeout, nullptr) <= 0) return std::nullopt;
    std::array<char, 4096> bytes;
    const ssize_t received = recv(readable.fd, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (received > 0) {
      reader_.feed({bytes.data(), static_cast<size_t>(received)});
    } else if (received == 0 || (errno != EAGAIN && errno != EINTR)) {
      enter(State::exiting);
    }
  }
}

}  // namespace spikehelm

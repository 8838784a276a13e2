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
constexpr double kHealthySeconds = 60;  // a relay that has lived this long ends a row of deaths
constexpr double kSecondsToDie = 2;

}  // namespace

RelayFeed::RelayFeed(std::filesystem::path connection_file, std::vector<std::string> arguments)
    : connection_file_(std::move(connection_file)),
      arguments_(std::move(arguments)),
      locker_(std::in_place, SOCK_DGRAM) {
  start();
}

RelayFeed::~RelayFeed() {
  if (relay_) {
    relay_->see_off([&, feed = relay_->feed()] {
      const bool took_some = flush();
      if (unsent_.empty()) shutdown(feed, SHUT_WR);
      return took_some;
    });
  }
  relay_.reset();
  remove_files();
}

void RelayFeed::remove_files() const {
  std::error_code ignored;
  for (const std::filesystem::path& file : {connection_file_.parent_path() / kWatchFile, connection_file_}) {
    std::filesystem::remove(file, ignored);
    std::filesystem::remove(file.string() + ".partial", ignored);
  }
}

void RelayFeed::enter(State state) {
  if (state_ == State::running && in_state_.elapsed() > kHealthySeconds) early_deaths_ = 0;
  state_ = state;
  in_state_.lap();
}

void RelayFeed::start() {
  std::vector<std::string> words = {"--connection-file", connection_file_, "--restarts",
                                    std::to_string(restarts_)};
  words.insert(words.end(), arguments_.begin(), arguments_.end());
  if (locker_) relay_.emplace(words, *locker_);
  reader_ = {};
  enter(State::running);
}

void RelayFeed::revive() {
  if (state_ == State::dying && relay_) {
    if (in_state_.elapsed() > kSecondsToDie) relay_->kill();
    if (const std::optional<RelayProcess::Death> death = relay_->death()) mourn(*death);
  }
  if (state_ != State::waiting) return;
  if (in_state_.elapsed() < std::ldexp(kFirstDelaySeconds, static_cast<int>(early_deaths_) - 1)) return;
  try {
    ++restarts_;
    start();
  } catch (const std::runtime_error& error) {
    return mourn({fmt::format("did not start ({})", error.what())});
  }
  // What the old relay took last may not have reached its viewers, and a paused engine sends nothing new.
  unsent_.insert(unsent_.begin(), std::move_iterator(sent_.begin()), std::move_iterator(sent_.end()));
  unsent_bytes_ += std::exchange(sent_bytes_, 0);
  sent_.clear();
  if (unsent_.empty() || unsent_.front() != run_) {
    unsent_.push_front(run_);
    unsent_bytes_ += run_.size();
  }
  sent_of_first_ = 0;
}

void RelayFeed::mourn(const RelayProcess::Death& death) {
  relay_.reset();
  if (!death.is_final && ++early_deaths_ <= kMostRestartsInARow) {
    print_error(fmt::format("the relay {}; starting it again", death.how));
    return enter(State::waiting);
  }
  print_error(
      fmt::format("the relay {}{}; the run goes on, but cannot be watched or steered", death.how,
                  death.is_final ? "" : fmt::format(", after {} restarts in a row", kMostRestartsInARow)));
  enter(State::given_up);
  locker_.reset();  // which closes the port
  remove_files();
  sent_.clear();
  unsent_.clear();
}

void RelayFeed::send(std::string message, bool essential) {
  if (is_given_up()) return;
  if (run_.empty()) run_ = message;
  const bool full = unsent_bytes_ > kMostUnsentBytes;
  if (full && !dropping_)
    print_error("the relay is not reading; viewers will miss frames that the recording keeps");
  dropping_ = full;
  if (essential || !full) {
    unsent_bytes_ += message.size();
    unsent_.push_back(std::move(message));
  }
  flush();
}

// True if the relay took anything. A dead one is noticed by next_request(), as the end of the stream.
bool RelayFeed::flush() {
  bool took_some = false;
  while (relay_ && !unsent_.empty()) {
    const std::string_view rest = std::string_view(unsent_.front()).substr(sent_of_first_);
    const ssize_t sent = ::send(relay_->feed(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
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
  revive();
  flush();
  for (const Stopwatch watch;;) {
    try {
      while (std::optional<Message> message = state_ == State::running ? reader_.next() : std::nullopt) {
        if (auto* request = std::get_if<Request>(&*message)) return std::move(*request);
      }
    } catch (const InputError&) {
      print_error("the relay sent a damaged message");
      if (relay_) relay_->kill();
      enter(State::dying);
    }
    pollfd readable{relay_ && state_ == State::running ? relay_->feed() : -1, POLLIN, 0};
    const timespec timeout{0, static_cast<long>(std::max(patience_s - watch.elapsed(), 0.0) * 1e9)};
    if (ppoll(&readable, 1, &timeout, nullptr) <= 0) return std::nullopt;
    std::array<char, 4096> bytes;
    const ssize_t received = recv(readable.fd, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (received > 0) {
      reader_.feed({bytes.data(), static_cast<size_t>(received)});
    } else if (received == 0 || (errno != EAGAIN && errno != EINTR)) {
      enter(State::dying);
    }
  }
}

}  // namespace spikehelm

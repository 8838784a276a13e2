#include "engine/telemetry/relay_feed.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/base/files.h"

namespace spikehelm {
namespace {

constexpr size_t kMostUnsentBytes = size_t{64} << 20;
constexpr double kFarewellSeconds = 4;

// The relay gets a process group of its own, so that signals meant for the ranks pass it by.
pid_t spawn_relay(const std::filesystem::path& program, int socket,
                  const std::filesystem::path& connection_file) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, 3);
  posix_spawn_file_actions_addclosefrom_np(&actions, 4);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const std::array<const char*, 6> arguments = {
      program.c_str(), "--feed-fd", "3", "--connection-file", connection_file.c_str(), nullptr};
  pid_t child = -1;
  const int error = posix_spawn(&child, program.c_str(), &actions, &attributes,
                                const_cast<char**>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) fail("{}: cannot be started: {}", program.string(), std::strerror(error));
  return child;
}

}  // namespace

RelayFeed::RelayFeed(std::filesystem::path connection_file) : connection_file_(std::move(connection_file)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot make a socket for the relay: {}", std::strerror(errno));
  }
  socket_ = ends[0];
  relay_ = spawn_relay(sibling_program("spikehelm-relay"), ends[1], connection_file_);
  close(ends[1]);
}

RelayFeed::~RelayFeed() {
  for (const Stopwatch watch; waitpid(relay_, nullptr, WNOHANG) == 0;) {
    flush();
    if (unsent_.empty()) shutdown(socket_, SHUT_WR);
    if (watch.elapsed() > kFarewellSeconds) kill(relay_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  close(socket_);
  std::error_code ignored;
  std::filesystem::remove(connection_file_, ignored);
}

void RelayFeed::lose(std::string_view how) {
  print_error(fmt::format("the relay {}; the run goes on, but cannot be watched or steered", how));
  close(std::exchange(socket_, -1));
  unsent_.clear();
}

void RelayFeed::send(std::string message, bool essential) {
  if (socket_ < 0) return;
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

// A dead relay is noticed by next_request(), as the end of the stream.
void RelayFeed::flush() {
  while (!unsent_.empty()) {
    const std::string_view rest = std::string_view(unsent_.front()).substr(sent_of_first_);
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) return;
    sent_of_first_ += sent;
    if (sent_of_first_ < unsent_.front().size()) continue;
    unsent_bytes_ -= std::exchange(sent_of_first_, 0);
    unsent_.pop_front();
  }
}

std::optional<Request> RelayFeed::next_request(double patience_s) {
  flush();
  for (const Stopwatch watch;;) {
    try {
      while (std::optional<Message> message = socket_ >= 0 ? reader_.next() : std::nullopt) {
        if (auto* request = std::get_if<Request>(&*message)) return std::move(*request);
      }
    } catch (const InputError&) {
      lose("sent a damaged message");
    }
    pollfd readable{socket_, POLLIN, 0};
    const timespec timeout{0, static_cast<long>(std::max(patience_s - watch.elapsed(), 0.0) * 1e9)};
    if (ppoll(&readable, 1, &timeout, nullptr) <= 0) return std::nullopt;
    std::array<char, 4096> bytes;
    const ssize_t received = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (received > 0) {
      reader_.feed({bytes.data(), static_cast<size_t>(received)});
    } else if (received == 0 || (errno != EAGAIN && errno != EINTR)) {
      lose("has ended");
    }
  }
}

}  // namespace spikehelm

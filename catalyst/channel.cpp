#include "catalyst/channel.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

struct Header {
  int32_t tag;
  uint32_t length;
};

// Live's exchange is many small messages, which Nagle's algorithm would hold back.
void send_at_once(const Descriptor& socket) {
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

// Gives 0 or an errno value.
int connect_within(const Descriptor& socket, const addrinfo& address, std::chrono::milliseconds patience) {
  if (connect(socket.get(), address.ai_addr, address.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  pollfd watched{socket.get(), POLLOUT, 0};
  if (TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(patience.count()))) <= 0) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  return error;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor inherit(int number) { return Descriptor(fcntl(number, F_SETFD, FD_CLOEXEC) == 0 ? number : -1); }

Descriptor listen_on_loopback() {
  Descriptor listener(socket(AF_INET, SOCK_STREAM | kSocketFlags, 0));
  const sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  if (!listener || bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    fail("cannot listen on 127.0.0.1: {}", std::strerror(errno));
  }
  return listener;
}

uint16_t port_of(const Descriptor& listener) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  if (getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    fail("cannot find the listening port: {}", std::strerror(errno));
  }
  return ntohs(address.sin_port);
}

Descriptor accept_from(const Descriptor& listener) {
  Descriptor socket(accept4(listener.get(), nullptr, nullptr, kSocketFlags));
  if (socket) send_at_once(socket);
  return socket;
}

Descriptor dial(const std::string& host, uint16_t port, std::chrono::milliseconds patience) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found); error != 0) {
    fail("{}", to_lower(gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    Descriptor candidate(socket(address->ai_family, SOCK_STREAM | kSocketFlags, 0));
    error = candidate ? connect_within(candidate, *address, patience) : errno;
    if (error != 0) continue;
    send_at_once(candidate);
    return candidate;
  }
  fail("{}", to_lower(std::strerror(error)));
}

short Channel::poll_events() const { return unsent() > 0 ? POLLIN | POLLOUT : POLLIN; }

std::optional<std::string> Channel::read() {
  std::array<char, size_t{64} << 10> buffer;
  const ssize_t count = recv(descriptor(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count > 0) return std::string(buffer.data(), static_cast<size_t>(count));
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return std::string();
  return std::nullopt;
}

void Channel::flush() {
  while (unsent() > 0) {
    const ssize_t count = send(descriptor(), outbox_.data() + sent_, unsent(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) break;
    if (count < 0) {
      if (sent_ > unsent()) outbox_.erase(0, std::exchange(sent_, 0));
      return;
    }
    sent_ += static_cast<size_t>(count);
  }
  outbox_.clear();
  sent_ = 0;
}

std::string encode_tagged(int32_t tag, std::string_view body) {
  if (body.size() > INT32_MAX) fail("a Catalyst message of {} is too large", format_bytes(body.size()));
  const Header header{tag, static_cast<uint32_t>(body.size())};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(body);
}

void TaggedReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(consumed_, 0));
  buffer_ += bytes;
}

std::optional<Tagged> TaggedReader::next(size_t max_bytes) {
  Header header{};
  if (buffer_.size() - consumed_ < sizeof header) return std::nullopt;
  std::memcpy(&header, buffer_.data() + consumed_, sizeof header);
  if (header.length > max_bytes) {
    refuse("a message claims {} bytes, and the limit is {}", header.length, max_bytes);
  }
  if (buffer_.size() - consumed_ - sizeof header < header.length) return std::nullopt;
  Tagged message{header.tag, buffer_.substr(consumed_ + sizeof header, header.length)};
  consumed_ += sizeof header + header.length;
  return message;
}

}  // namespace spikehelm

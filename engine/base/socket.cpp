#include "engine/base/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

// Tries each address of `host` until `attempt` gives 0 and not an errno value. Throws the last cause.
Descriptor open_socket(const std::string& host, uint16_t port, const auto& attempt) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found); error != 0)
    fail("{}", to_lower(gai_strerror(error)));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    Descriptor candidate(socket(address->ai_family, SOCK_STREAM | kSocketFlags, 0));
    error = candidate ? attempt(candidate.get(), *address) : errno;
    if (error == 0) return candidate;
  }
  fail("{}", error == EADDRNOTAVAIL && port == 0 ? "it is not an address of this machine"
                                                 : to_lower(std::strerror(error)));
}

// Catalyst Live exchanges many small messages, which Nagle's algorithm would hold back.
Descriptor without_delay(Descriptor socket) {
  const int on = 1;
  if (socket) setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return socket;
}

}  // namespace

SocketPair::SocketPair(int type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot make a socket: {}", std::strerror(errno));
  ours.reset(ends[0]);
  theirs.reset(ends[1]);
}

Descriptor listen_on(const std::string& address) try {
  return open_socket(address, 0, [](int socket, const addrinfo& place) {
    return bind(socket, place.ai_addr, place.ai_addrlen) == 0 && listen(socket, SOMAXCONN) == 0 ? 0 : errno;
  });
} catch (const std::runtime_error& error) {
  fail("cannot listen on {}: {}", address, error.what());
}

uint16_t port_of(const Descriptor& listener) {
  sockaddr_in address{};  // an IPv6 address has its port at the same offset
  socklen_t size = sizeof address;
  if (getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
    fail("cannot find the listening port: {}", std::strerror(errno));
  return ntohs(address.sin_port);
}

Descriptor accept_from(const Descriptor& listener) {
  return without_delay(Descriptor(accept4(listener.get(), nullptr, nullptr, kSocketFlags)));
}

Descriptor connect_to(const std::string& host, uint16_t port, std::chrono::milliseconds timeout) {
  return without_delay(open_socket(host, port, [&](int socket, const addrinfo& place) {
    if (connect(socket, place.ai_addr, place.ai_addrlen) == 0) return 0;
    if (errno != EINPROGRESS) return errno;
    pollfd watched{socket, POLLOUT, 0};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(timeout.count()))) <= 0) return ETIMEDOUT;
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
  }));
}

}  // namespace spikehelm

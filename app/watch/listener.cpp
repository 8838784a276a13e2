#include "app/watch/listener.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <sys/random.h>

#include "engine/base/error.h"
#include "engine/base/socket.h"
#include "engine/base/text.h"

namespace spikehelm::watch {
namespace {

constexpr int kPatienceMs = 20;
constexpr Nanoseconds kLongestHandshake = 30 * kSecond;
constexpr size_t kMostConnections = size_t{2} * tap::kMostRanks;

std::string make_secret() {
  std::array<uint8_t, tap::kSecretBytes / 2> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) fail("cannot draw a token: {}", std::strerror(errno));
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// It takes the same time wherever they differ.
bool is_same_secret(const tap::Text<tap::kSecretBytes>& given, const std::string& secret) {
  int difference = 0;
  for (size_t i = 0; i < tap::kSecretBytes; ++i) difference |= given.bytes[i] ^ secret[i];
  return difference == 0;
}

std::vector<std::string> own_addresses() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) fail("cannot list this machine's addresses: {}", std::strerror(errno));
  std::vector<std::string> addresses;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET || (each->ifa_flags & IFF_UP) == 0)
      continue;
    addresses.emplace_back(inet_ntoa(reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr));
  }
  freeifaddrs(first);
  return addresses;
}

}  // namespace

Listener::Listener(const std::string& address)
    : address_(address), greeting_(make_secret()), token_(make_secret()) {
  in6_addr ignored{};
  if (inet_pton(AF_INET, address.c_str(), &ignored) != 1 &&
      inet_pton(AF_INET6, address.c_str(), &ignored) != 1)
    refuse("--collect-on: expected an address such as 0.0.0.0, not {}", in_quotes(address));
  socket_ = listen_on(address);
}

std::string Listener::contact() const {
  return fmt::format("{},{},{},{}", port_of(socket_), greeting_, token_,
                     address_ == "0.0.0.0" || address_ == "::" ? join(own_addresses(), ",") : address_);
}

bool Listener::has_ranks() const {
  return std::ranges::any_of(connections_, [](const Connection& each) { return each.rank.has_value(); });
}

void Listener::close_all(Collector& collector) {
  for (const Connection& connection : std::exchange(connections_, {})) {
    if (connection.rank) collector.part(*connection.rank);
  }
}

void Listener::serve(Collector& collector) {
  std::vector<pollfd> watched;
  for (const Connection& connection : connections_) watched.push_back({connection.socket.get(), POLLIN, 0});
  watched.push_back({socket_.get(), POLLIN, 0});
  poll(watched.data(), watched.size(), kPatienceMs);

  auto state = watched.begin();
  connections_.remove_if([&](Connection& connection) {
    const bool stays = (state++)->revents != 0
                           ? read(connection, collector)
                           : connection.rank || tap::now() - connection.since < kLongestHandshake;
    if (!stays && connection.rank) collector.part(*connection.rank);
    return !stays;
  });
  while (Descriptor accepted = watched.back().revents != 0 ? accept_from(socket_) : Descriptor()) {
    if (connections_.size() < kMostConnections &&
        send(accepted.get(), greeting_.data(), greeting_.size(), MSG_NOSIGNAL) > 0)
      connections_.push_back({std::move(accepted), tap::now()});
  }
}

// Returns whether the connection stays.
bool Listener::read(Connection& connection, Collector& collector) const {
  std::array<char, 1 << 16> bytes;
  for (;;) {
    const ssize_t count = recv(connection.socket.get(), bytes.data(), bytes.size(), 0);
    if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
    connection.unread.append(bytes.data(), count);
    if (!take(connection, collector)) return false;
  }
}

bool Listener::take(Connection& connection, Collector& collector) const {
  std::string& unread = connection.unread;
  if (!connection.rank) {
    tap::Hello hello;
    if (unread.size() < sizeof hello) return true;
    std::memcpy(&hello, unread.data(), sizeof hello);
    if (!is_same_secret(hello.token, token_) || !collector.join(hello, tap::now())) return false;
    connection.rank = hello.rank;
    unread.erase(0, sizeof hello);
  }
  for (uint32_t length = 0; unread.size() >= sizeof length; unread.erase(0, sizeof length + length)) {
    std::memcpy(&length, unread.data(), sizeof length);
    if (length > tap::kMostReportBytes) return false;
    if (unread.size() < sizeof length + length) break;
    tap::Report report;
    if (!decode(std::string_view(unread).substr(sizeof length, length), report) ||
        !collector.add(*connection.rank, std::move(report), tap::now()))
      return false;
  }
  return true;
}

}  // namespace spikehelm::watch

// Local socket pairs, and TCP sockets that never block.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "engine/base/descriptor.h"

namespace spikehelm {

struct SocketPair {
  explicit SocketPair(int type);  // SOCK_STREAM or SOCK_DGRAM
  Descriptor ours, theirs;
};

// `address` is a host name, or an IPv4 or IPv6 address. The system picks the port.
Descriptor listen_on(const std::string& address);
uint16_t port_of(const Descriptor& listener);
Descriptor accept_from(const Descriptor& listener);  // empty if nobody is waiting

// Throws std::runtime_error with the cause alone, for the caller to say what it was trying to reach.
Descriptor connect_to(const std::string& host, uint16_t port, std::chrono::milliseconds timeout);

}  // namespace spikehelm

#pragma once

#include <cstdint>
#include <string>

namespace spikehelm {

std::string node_name();  // this machine's
bool is_loopback(const std::string& host);

// HOST:PORT, with an IPv6 address in brackets.
std::string host_and_port(const std::string& host, uint16_t port);

}  // namespace spikehelm

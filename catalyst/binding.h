// Where the relay listens, and how people on other machines get there.
#pragma once

#include <string>

#include "catalyst/channel.h"
#include "catalyst/connection_file.h"
#include "catalyst/relay.h"

namespace spikehelm {

// `address` is a host name or a number of either family. The system picks the port.
Descriptor listen_on(const std::string& address);

std::string node_name();  // this machine's
bool is_loopback(const std::string& host);

// What a viewer should dial to reach a listener on `address`.
std::string reachable_host(const std::string& address);

// Warns if the relay listens beyond loopback. With `hints`, prints the commands that reach this run from
// another machine.
void announce_listening(const Connection& connection, const RelayOptions& options);

}  // namespace spikehelm

// connection.json: where a running engine's relay listens, and the token that it wants.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace spikehelm {

constexpr std::string_view kConnectionFile = "connection.json";

struct Connection {
  std::string host;
  uint16_t port = 0;
  std::string token;
};

// Atomically, with mode 0600. It adds this process's id and the link's version, for people and scripts.
void write_connection_file(const std::filesystem::path& file, const Connection& connection);

// `place` is a run folder or a connection file. Throws InputError if it is neither or is damaged, and
// std::runtime_error for a run that no longer listens.
Connection read_connection(const std::filesystem::path& place);

}  // namespace spikehelm

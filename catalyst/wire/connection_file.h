// connection.json and watch.json: where a running engine's relay listens, and a token to steer or to watch.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "engine/base/run_files.h"

namespace spikehelm {

struct Connection {
  std::string host;
  uint16_t port = 0;
  std::string token;
  std::string node = {};  // the name of the relay's machine, if the file gives it
};

// Atomically, with mode 0600. It adds this process's id and the link's version, for people and scripts.
void write_connection_file(const std::filesystem::path& file, const Connection& connection);

// The same for a token that only watches. It has no process id, as it outlasts a restart of the relay.
void write_watch_file(const std::filesystem::path& file, const Connection& connection);

// `place` is a run folder or either kind of file. Of a folder it reads watch.json if it cannot read
// connection.json. Throws InputError if `place` is none of these or is damaged, and std::runtime_error for a
// run that no longer listens.
Connection read_connection(const std::filesystem::path& place);

// The same for a file's text. `file` only names it in messages.
Connection parse_connection(std::string_view text, const std::filesystem::path& file);

}  // namespace spikehelm

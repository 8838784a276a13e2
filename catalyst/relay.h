// The process between rank 0 and its viewers.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spikehelm {

struct RelayOptions {
  int feed = -1;  // a stream socket with the messages of engine/telemetry/message.h
  std::filesystem::path connection_file;
  size_t history_bytes = size_t{32} << 20;
  std::vector<std::string> scripts;  // Catalyst Python scripts
};

// Serves until the feed ends. It takes over the process's signals, so call it before starting any thread.
void run_relay(const RelayOptions& options);

}  // namespace spikehelm

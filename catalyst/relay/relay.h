// The process between rank 0 and its viewers.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spikehelm {

struct RelayOptions {
  int feed = -1;          // a stream socket with the messages of engine/protocol/message.h
  int heartbeat = -1;     // see engine/protocol/relay_heartbeat.h
  int handover = -1;      // see listener.h; with one, rank 0 replaces a relay that ends early
  uint64_t restarts = 0;  // how many relays this run had before
  std::filesystem::path connection_file;
  size_t history_bytes = size_t{32} << 20;
  std::vector<std::string> scripts;  // Catalyst Python scripts
  std::string paraview_live;         // HOST:PORT of a stock ParaView; empty for none
  bool listen = true;                // otherwise it opens no port and writes no connection file
  std::string bind = "127.0.0.1";
  bool hints = false;  // prints the commands that reach this run from another machine
};

// Serves until the feed ends. It takes over the process's signals, so call it before starting any thread.
void run_relay(const RelayOptions& options);

}  // namespace spikehelm

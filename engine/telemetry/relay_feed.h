#pragma once

#include <sys/types.h>

#include <deque>
#include <filesystem>

#include "engine/telemetry/message.h"

namespace spikehelm {

// Rank 0's end of the socket to its relay, which it starts. Nothing here waits for the relay, so a slow,
// frozen or dead one costs the run nothing.
class RelayFeed {
 public:
  explicit RelayFeed(std::filesystem::path connection_file);
  RelayFeed(const RelayFeed&) = delete;
  RelayFeed& operator=(const RelayFeed&) = delete;
  ~RelayFeed();  // gives the relay a few seconds to pass on the last frames

  // Messages wait until the relay takes them. Once very many wait, only the essential ones are added.
  void send(std::string message, bool essential);

  // Waits up to `patience_s` if there is none.
  std::optional<Request> next_request(double patience_s);

 private:
  void flush();
  void lose(std::string_view how);

  std::filesystem::path connection_file_;
  int socket_ = -1;
  pid_t relay_ = -1;
  std::deque<std::string> unsent_;
  size_t unsent_bytes_ = 0, sent_of_first_ = 0;
  bool dropping_ = false;
  MessageReader reader_;
};

}  // namespace spikehelm

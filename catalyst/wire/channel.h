// A buffered socket that never blocks, and the framing of VTK's socket messages.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/base/socket.h"

namespace spikehelm {

using LinkClock = std::chrono::steady_clock;

// A connected stream socket, and the bytes that it has not taken yet.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  int descriptor() const { return socket_.get(); }
  short poll_events() const;

  // Up to 64 KiB of what has arrived, which may be nothing. Empty once the other end has closed.
  std::optional<std::string> read();

  void queue(std::string_view bytes) { outbox_ += bytes; }
  size_t unsent() const { return outbox_.size() - sent_; }

  // Bytes for a closed end are dropped: what it sent before closing is still worth reading.
  void flush();

 private:
  Descriptor socket_;
  std::string outbox_;
  size_t sent_ = 0;
};

// On the wire: the tag and the body's length, four bytes each, then the body.
struct Tagged {
  int32_t tag = 0;
  std::string body;
};

std::string encode_tagged(int32_t tag, std::string_view body);

class TaggedReader {
 public:
  void feed(std::string_view bytes);
  bool empty() const { return consumed_ == buffer_.size(); }

  // Empty until a whole message has arrived. Throws InputError as soon as a header claims too much.
  std::optional<Tagged> next(size_t max_bytes);

 private:
  std::string buffer_;
  size_t consumed_ = 0;
};

}  // namespace spikehelm

// Sockets that never block, and the framing of VTK's socket messages.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace spikehelm {

using LinkClock = std::chrono::steady_clock;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// Takes a descriptor that the parent gave this process, and keeps it from any child.
Descriptor inherit(int number);

// Listens on 127.0.0.1, on a port that the system picks.
Descriptor listen_on_loopback();
uint16_t port_of(const Descriptor& listener);
Descriptor accept_from(const Descriptor& listener);  // empty if nobody is waiting

// Throws std::runtime_error with the bare cause.
Descriptor dial(const std::string& host, uint16_t port, std::chrono::milliseconds patience);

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

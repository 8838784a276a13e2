// What this rank has sent to each other one.
#pragma once

#include <bit>

#include "app/tap/counters.h"

namespace spikehelm::tap {

class Peers {
 public:
  explicit Peers(uint32_t ranks) : peers_(ranks) {}

  // Each gives the message its number.
  void count_sent(Part& message) {
    Peer& peer = peers_[message.peer];
    peer.messages += 1;
    peer.bytes += message.bytes;
    sizes_[std::min<size_t>(std::bit_width(message.bytes), kSizeClasses - 1)] += 1;
    message.number = peer.sent[stream_of(message)]++;
  }
  void count_received(Part& message) { message.number = peers_[message.peer].received[stream_of(message)]++; }

  // Any thread may call it, without the lock.
  void count_library_message(uint32_t peer, uint64_t bytes) {
    if (peer >= peers_.size()) return;
    peers_[peer].library_messages.add_without_lock(1);
    peers_[peer].library_bytes.add_without_lock(bytes);
  }

  void report(Report& report);

 private:
  struct Peer {
    Counter messages, bytes, library_messages, library_bytes;
    std::array<uint32_t, kStreams> sent{}, received{};
  };

  std::vector<Peer> peers_;
  std::array<Counter, kSizeClasses> sizes_;
};

}  // namespace spikehelm::tap

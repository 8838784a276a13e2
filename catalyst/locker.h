// Where a relay leaves its listening socket and its tokens, for the relay that rank 0 starts if it dies.
//
// It is a pair of datagram sockets that rank 0 holds open and never reads. A descriptor in an unread message
// stays open, so the port is never free for somebody else to take, and callers wait for the new relay.
#pragma once

#include "catalyst/channel.h"

namespace spikehelm {

struct Entrance {
  Descriptor listener;
  std::string steering_token, watching_token;
};

class Locker {
 public:
  // Adopts the descriptors `first` and `first + 1`. With -1 it keeps nothing.
  explicit Locker(int first);

  explicit operator bool() const { return static_cast<bool>(front_); }
  void put(const Entrance& entrance) const;
  std::optional<Entrance> look() const;  // it stays there

 private:
  Descriptor front_, back_;
};

}  // namespace spikehelm

// Where a relay leaves its listening socket and its tokens, for the relay that rank 0 starts if it dies.
//
// It is a pair of datagram sockets that rank 0 holds open and never reads. A descriptor in an unread message
// stays open, so the port is never free for somebody else to take, and viewers wait for the new relay.
#pragma once

#include <optional>

#include "engine/base/descriptor.h"

namespace spikehelm {

struct Endpoint {
  Descriptor socket;
  std::string steering_token, watching_token;
};

class Handover {
 public:
  // Adopts the descriptors `first` and `first + 1`. With -1 it keeps nothing.
  explicit Handover(int first);

  explicit operator bool() const { return static_cast<bool>(sending_); }
  void store(const Endpoint& endpoint) const;
  std::optional<Endpoint> peek() const;  // leaves it there for the next relay

 private:
  Descriptor sending_, receiving_;
};

}  // namespace spikehelm

// Says which collective and algorithm a program's messages are. It sees who sent how much to whom, and never
// the data.
#pragma once

#include <optional>

#include "engine/protocol/collective/causal_order.h"
#include "engine/protocol/collective/spec.h"

namespace spikehelm {

struct Effort {
  uint64_t rounds = 0, messages = 0, bytes = 0;

  bool operator==(const Effort&) const = default;
};

// Each figure is the least that any algorithm needs, if a rank sends one message in a round and receives one.
// It is for a broadcast, a reduction, an allreduce or a barrier. No one algorithm need meet all three.
Effort lower_bounds(Collective collective, uint32_t ranks, uint64_t vector_bytes);

struct Recognition {
  uint32_t ranks = 0;
  std::vector<OrderedMessage> messages;
  std::vector<uint32_t> cycle;  // of a deadlock
  Effort effort;

  std::optional<Collective> collective;  // one of the four above
  std::vector<Algorithm> algorithms;     // all that fit, since several are the same on few ranks
  uint32_t root = 0, segments = 1;
  uint64_t vector_bytes = 0;
  std::vector<uint32_t> missed;  // the ranks that a broadcast never reaches

  Effort bounds() const { return lower_bounds(*collective, ranks, vector_bytes); }
  CollectiveSpec textbook() const;  // the algorithm to set beside it; it needs a collective
  std::string name() const;         // "broadcast by binomial"
  std::string sentence() const;
};

// Throws InputError as order_messages() does.
Recognition recognise(std::span<const TracedMessage> messages, std::vector<uint32_t> cycle, uint32_t ranks);

}  // namespace spikehelm

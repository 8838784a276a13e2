// Finds the rounds of a program's own algorithm from the order in which its ranks sent and received.
#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/base/fields.h"

namespace spikehelm {

constexpr uint32_t kMostTracedRanks = 128, kMostTracedMessages = 8192;

// A message that has arrived. The members are stored in recordings, as in frame.h.
struct TracedMessage {
  uint32_t sender = 0, receiver = 0;
  uint64_t bytes = 0;
  // Each rank counts its sends and receives together. A send counts as it starts, and a receive as it ends.
  uint32_t send_place = 0, receive_place = 0;
  double sent_s = 0, received_s = 0;

  SPIKEHELM_FIELDS(sender, receiver, bytes, send_place, receive_place, sent_s, received_s)
};

using RankSet = std::bitset<kMostTracedRanks>;

struct OrderedMessage : TracedMessage {
  uint32_t round = 0;  // from 1
  RankSet carries;     // the ranks that the sender had heard from, directly or not, and itself
};

// Gives each message the earliest round in which a rank sends one message and receives one, and sends none
// before those that it had received. They come in order of round. Throws InputError if no run can have that
// order, or if it passes the limits above.
std::vector<OrderedMessage> order_messages(std::span<const TracedMessage> messages, uint32_t ranks);

// By rank, after that round.
std::vector<RankSet> heard_from(std::span<const OrderedMessage> messages, uint32_t ranks,
                                uint32_t round = UINT32_MAX);

}  // namespace spikehelm

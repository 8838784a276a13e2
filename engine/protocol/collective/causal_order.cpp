#include "engine/protocol/collective/causal_order.h"

#include <deque>

#include "engine/base/error.h"

namespace spikehelm {
namespace {

// What a rank has still to do, in its own order.
struct Agenda {
  std::deque<OrderedMessage*> sends, receives;
  RankSet heard;
  std::deque<const OrderedMessage*> unheard;  // its receives that come after its last send

  bool may_send() const {
    return !sends.empty() &&
           (receives.empty() || receives.front()->receive_place > sends.front()->send_place);
  }

  void send(uint32_t round) {
    OrderedMessage& message = *sends.front();
    sends.pop_front();
    for (; !unheard.empty() && unheard.front()->receive_place <= message.send_place; unheard.pop_front())
      heard |= unheard.front()->carries;
    message.carries = heard;
    message.round = round;
  }
};

std::vector<Agenda> agendas_of(std::vector<OrderedMessage>& messages, uint32_t ranks) {
  std::vector<Agenda> agendas(ranks);
  for (OrderedMessage& message : messages) {
    if (std::max(message.sender, message.receiver) >= ranks)
      refuse("a message names a rank that does not exist");
    if (message.sender == message.receiver) refuse("a rank sends to itself");
    agendas[message.sender].sends.push_back(&message);
    agendas[message.receiver].receives.push_back(&message);
  }
  for (uint32_t rank = 0; rank < ranks; ++rank) {
    Agenda& agenda = agendas[rank];
    std::ranges::stable_sort(agenda.sends, {}, &TracedMessage::send_place);
    std::ranges::stable_sort(agenda.receives, {}, &TracedMessage::receive_place);
    agenda.unheard.assign(agenda.receives.begin(), agenda.receives.end());
    agenda.heard.set(rank);
  }
  return agendas;
}

// A message normally waits its turn at the receiver. Only buffering lets it go earlier.
std::vector<Agenda*> next_senders(std::vector<Agenda>& agendas, bool in_turn) {
  std::vector<Agenda*> senders;
  RankSet busy;
  for (Agenda& agenda : agendas) {
    if (!agenda.may_send()) continue;
    const OrderedMessage* const message = agenda.sends.front();
    if (busy[message->receiver] || (in_turn && agendas[message->receiver].receives.front() != message))
      continue;
    busy.set(message->receiver);
    senders.push_back(&agenda);
  }
  return senders;
}

}  // namespace

std::vector<OrderedMessage> order_messages(std::span<const TracedMessage> messages, uint32_t ranks) {
  if (ranks > kMostTracedRanks || messages.size() > kMostTracedMessages)
    refuse("rounds are found for up to {} ranks and {} messages", kMostTracedRanks, kMostTracedMessages);
  std::vector<OrderedMessage> ordered;
  ordered.reserve(messages.size());
  for (const TracedMessage& message : messages) ordered.push_back({message});
  std::vector<Agenda> agendas = agendas_of(ordered, ranks);
  size_t left = ordered.size();
  for (uint32_t round = 1; left > 0; ++round) {
    std::vector<Agenda*> senders = next_senders(agendas, true);
    if (senders.empty()) senders = next_senders(agendas, false);
    if (senders.empty()) refuse("a message is received before it is sent");
    for (Agenda* const sender : senders) {
      std::erase(agendas[sender->sends.front()->receiver].receives, sender->sends.front());
      sender->send(round);
    }
    left -= senders.size();
  }
  std::ranges::stable_sort(ordered, {},
                           [](const OrderedMessage& each) { return std::pair(each.round, each.sender); });
  return ordered;
}

std::vector<RankSet> heard_from(std::span<const OrderedMessage> messages, uint32_t ranks, uint32_t round) {
  std::vector<RankSet> heard(ranks);
  for (uint32_t rank = 0; rank < ranks; ++rank) heard[rank].set(rank);
  for (const OrderedMessage& message : messages) {
    if (message.round <= round) heard[message.receiver] |= message.carries;
  }
  return heard;
}

}  // namespace spikehelm

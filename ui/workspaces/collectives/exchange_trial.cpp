#include "ui/workspaces/collectives/exchange_trial.h"

#include <map>

#include "ui/store/history.h"

namespace spikehelm::ui {
namespace {

using MessageCounts = std::map<std::pair<uint32_t, uint32_t>, uint64_t>;  // by sender and receiver

// Commands and frames cut exchange intervals short, so the time does not tell how many exchanges there were.
// The messages do: a pair of ranks has one in each exchange, or in a ring one for each other member.
double exchangesIn(const MessageCounts& counts, ExchangeKind kind) {
  const auto& [first, messages] = *counts.begin();
  size_t per_exchange = 1;
  if (kind == ExchangeKind::ring) {
    for (auto link = counts.lower_bound({first.second, 0});
         link != counts.end() && link->first.second != first.first && per_exchange < counts.size();
         ++per_exchange)
      link = counts.lower_bound({link->first.second, 0});
  }
  return static_cast<double>(messages) / per_exchange;
}

}  // namespace

// No frame mixes two exchanges, or spans a pause.
ExchangeTrial measureExchange(const History& history, ExchangeKind kind, double start_ms) {
  if (history.run().ranks_per_block > 1)
    fail(
        "This lesson counts the messages of each pair of ranks, but this run sums them over blocks of "
        "ranks.");
  const double half_step_ms = history.run().dt_ms / 2;
  const Frame* earlier = history.frameAt(start_ms - half_step_ms);
  const uint64_t spikes_before = earlier->end_ms < start_ms + half_step_ms ? earlier->spikes : 0;
  MessageCounts counts;
  uint64_t messages = 0, bytes = 0, spikes = 0;
  for (const FramePart& part :
       history.framesIn({start_ms + half_step_ms, start_ms + kExchangeTrialMs - half_step_ms})) {
    for (const Traffic& pair : part.frame->traffic) {
      if (pair.messages > 0) counts[{pair.sender, pair.receiver}] += pair.messages;
      messages += pair.messages;
      bytes += pair.bytes;
    }
    spikes = part.frame->spikes - spikes_before;
  }
  if (spikes == 0 || counts.empty())
    fail("No spikes passed between ranks by {}. Stimulate the network, and try again.", name_of(kind));
  return {messages / exchangesIn(counts, kind), static_cast<double>(bytes) / spikes};
}

}  // namespace spikehelm::ui

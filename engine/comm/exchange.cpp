#include <map>
#include <utility>

#include "engine/comm/exchange_kinds.h"

namespace spikehelm {

void TrafficCounter::count_needed(SpikeBuffers& post) {
  const std::span<const std::span<const Spike>> outboxes = post.pack();
  for (size_t i = 0; i < outboxes.size(); ++i)
    count_needed(post.routing().receivers()[i], outboxes[i].size());
}

void TrafficCounter::set_carriers(std::vector<uint32_t> carriers) { carriers_ = std::move(carriers); }

std::vector<Traffic> TrafficCounter::take() {
  std::vector<Traffic> counted;
  for (uint32_t receiver = 0; receiver < to_.size(); ++receiver) {
    const Traffic sent = std::exchange(to_[receiver], {});
    if (sent.messages > 0) counted.push_back({rank_, receiver, sent.messages, sent.bytes, sent.spikes});
    if (sent.needed_spikes > 0)
      counted.push_back(
          {carriers_.empty() ? rank_ : carriers_[receiver], receiver, 0, 0, 0, sent.needed_spikes});
  }
  return counted;
}

std::vector<Traffic> join_traffic(const std::vector<Traffic>& parts) {
  std::map<std::pair<uint32_t, uint32_t>, Traffic> by_pair;
  for (const Traffic& part : parts) {
    Traffic& sum = by_pair[{part.sender, part.receiver}];
    sum = {part.sender,
           part.receiver,
           sum.messages + part.messages,
           sum.bytes + part.bytes,
           sum.spikes + part.spikes,
           sum.needed_spikes + part.needed_spikes};
  }
  std::vector<Traffic> joined;
  joined.reserve(by_pair.size());
  for (const auto& entry : by_pair) joined.push_back(entry.second);
  return joined;
}

std::unique_ptr<Exchange> make_exchange(ExchangeKind kind, const Communicator& world,
                                        TrafficCounter& traffic) {
  switch (kind) {
    case ExchangeKind::allgather:
      return make_library_allgather(world, traffic);
    case ExchangeKind::alltoall:
      return make_library_alltoall(world, traffic);
    case ExchangeKind::ring:
      return make_relayed_exchange(Algorithm::ring, world, traffic);
    case ExchangeKind::recursive_doubling:
      return make_relayed_exchange(Algorithm::recursive_doubling, world, traffic);
    case ExchangeKind::bruck:
      return make_relayed_exchange(Algorithm::bruck, world, traffic);
    default:
      return make_direct_exchange(world, traffic);
  }
}

}  // namespace spikehelm

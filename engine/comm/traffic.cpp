// The counts of the bytes and spikes that the exchanges send.
#include <utility>

#include "engine/base/arithmetic.h"
#include "engine/comm/exchange.h"

namespace spikehelm {

void TrafficCounter::count_needed(SpikeBuffers& buffers) {
  const std::span<const std::span<const Spike>> outboxes = buffers.pack();
  for (size_t i = 0; i < outboxes.size(); ++i)
    count_needed(buffers.routing().receivers()[i], outboxes[i].size());
}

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

TrafficMatrix::TrafficMatrix(uint32_t ranks)
    : ranks_per_block_(divide_up(ranks, kMostBlocks)), blocks_(divide_up(ranks, ranks_per_block_)) {}

void TrafficMatrix::add(const Traffic& traffic, std::span<uint64_t> counts) const {
  size_t at = (traffic.sender / ranks_per_block_ * blocks_ + traffic.receiver / ranks_per_block_) * kCounts;
  for (const uint64_t count : {traffic.messages, traffic.bytes, traffic.spikes, traffic.needed_spikes})
    counts[at++] += count;
}

std::vector<Traffic> TrafficMatrix::read(std::span<const uint64_t> counts) const {
  std::vector<Traffic> pairs;
  for (uint32_t pair = 0; pair < blocks_ * blocks_; ++pair) {
    const uint64_t* cell = &counts[pair * kCounts];
    const uint32_t sender = pair / blocks_ * ranks_per_block_, receiver = pair % blocks_ * ranks_per_block_;
    const Traffic traffic{sender, receiver, cell[0], cell[1], cell[2], cell[3]};
    if (traffic.messages > 0 || traffic.needed_spikes > 0) pairs.push_back(traffic);
  }
  return pairs;
}

}  // namespace spikehelm

#include "engine/backends/cuda/run/recent_spikes.h"

#include "engine/backends/cuda/build/row_plan.h"

namespace spikehelm::cuda {
namespace {

uint64_t ring_size(uint64_t log, uint64_t held) { return log + log / 2 + 2 * held; }

// A window writes the counts of its own steps while it reads the one from the longest delay before.
uint64_t counted_steps(const Network& network, const PlasticReach& reach) {
  return uint64_t{reach.longest_delay} + network.window() + 1;
}

}  // namespace

PlasticReach::PlasticReach(const Network& network, std::span<const uint32_t> tiles)
    : first_neuron(network.tiles().size(), kNone) {
  std::vector<bool> is_source(network.model().populations.size()), learns(first_neuron.size());
  for (const uint32_t tile : tiles) {
    for (const uint32_t p : network.population(network.tiles()[tile].population).plastic_incoming) {
      const Projection& projection = network.model().projections[p];
      is_source[projection.source] = true;
      if (projection.synapse->learns) learns[tile] = true;
      longest_delay = std::max(longest_delay, network.projection(p).longest_delay);
    }
  }
  for (uint32_t tile = 0; tile < first_neuron.size(); ++tile) {
    if (!learns[tile] && !is_source[network.tiles()[tile].population]) continue;
    first_neuron[tile] = countable(neurons, "neurons with plastic synapses");
    neurons += network.tiles()[tile].size;
  }
}

RecentSpikes::RecentSpikes(const Queue& queue, const Network& network, const PlasticReach& reach,
                           uint64_t log)
    : longest_delay_(reach.longest_delay),
      log_(log),
      ring_(queue.zeroed<RecentSpike>(ring_size(log, 0))),
      admitted_(queue.device(), 1),
      admitted_by_(queue.device(), counted_steps(network, reach)),
      newest_(queue.device(), reach.neurons),
      first_neuron_(queue.upload(reach.first_neuron)) {
  clear(queue);
}

RecentSpikeViews RecentSpikes::view() const {
  return {ring_.span(),         admitted_.span(), admitted_by_.span(),
          first_neuron_.span(), newest_.span(),   longest_delay_};
}

void RecentSpikes::clear(const Queue& queue) {
  for (const Array<uint64_t>* numbers : {&admitted_, &admitted_by_, &newest_})
    queue->zero(numbers->address(), numbers->bytes());
  most_held_ = 0;
}

bool RecentSpikes::make_room(const Queue& queue, Step now, uint64_t arrivals) {
  most_held_ += arrivals;
  if (most_held_ + log_ <= ring_.size()) return false;
  const uint64_t admitted = queue.download(admitted_.span())[0];
  const uint64_t expired = queue.download(admitted_by_.span().part(view().place_of_expired(now), 1))[0];
  most_held_ = admitted - expired + arrivals;
  if (most_held_ + log_ + log_ / 4 <= ring_.size()) return false;
  const std::vector<RecentSpike> old = queue.download(ring_.span());
  std::vector<RecentSpike> larger(ring_size(log_, most_held_));
  for (uint64_t number = expired + 1; number <= admitted; ++number)
    larger[number % larger.size()] = old[number % old.size()];
  ring_ = queue.upload(larger);
  return true;
}

uint64_t RecentSpikes::bytes() const {
  return ring_.bytes() + admitted_by_.bytes() + newest_.bytes() + first_neuron_.bytes();
}

uint64_t RecentSpikes::predict_bytes(const Network& network, const PlasticReach& reach, uint64_t log) {
  return ring_size(log, 0) * sizeof(RecentSpike) +
         (counted_steps(network, reach) + reach.neurons) * sizeof(uint64_t) +
         reach.first_neuron.size() * sizeof(uint32_t);
}

}  // namespace spikehelm::cuda

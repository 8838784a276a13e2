#include "engine/backends/output_memory.h"

#include "engine/model/counts.h"

namespace spikehelm::planning {
namespace {

constexpr uint64_t kKiB = 1024, kMiB = kKiB * kKiB;

}  // namespace

uint64_t output_bytes(const Network& network, const Share& share) {
  // Statistics has a record for each neuron, and a product for each pair of up to 200 in a population.
  constexpr uint64_t kPerNeuron = 32, kCorrelated = 200;
  constexpr uint64_t kFiles = 6 * kMiB, kPerTile = 96, kPerRecorded = 100;
  const uint64_t recorded = recorded_count(network.model());
  uint64_t bytes = kFiles + kPerTile * network.tiles().size() + kPerRecorded * recorded +
                   std::min(recorded * kKiB, 8 * kMiB);
  for (const uint32_t tile : share.tiles) {
    const Tile& span = network.tiles()[tile];
    const Population& population = network.model().populations[span.population];
    if (!population.simulated()) continue;
    const uint64_t correlated = span.first == 0 ? std::min<uint64_t>(population.size, kCorrelated) : 0;
    bytes += kPerNeuron * span.size + sizeof(uint16_t) * correlated * correlated / 2;
  }
  return bytes;
}

// Tiles are written one at a time, and each is held as a snapshot, as columns and as bytes.
uint64_t checkpoint_bytes(const Network& network) {
  constexpr uint64_t kSlack = 2 * kMiB, kCopies = 3;
  uint64_t most = 0;
  for (uint32_t tile = 0; tile < network.tiles().size(); ++tile)
    most = std::max<uint64_t>(most, state_size(network, tile));
  return kSlack + kCopies * most * sizeof(float);
}

}  // namespace spikehelm::planning

#include "engine/backends/prediction.h"

#include <cmath>

#include "engine/backends/cpu/event_queue.h"
#include "engine/backends/cuda/footprint.h"
#include "engine/model/synapse_list.h"
#include "engine/model/variables.h"
#include "engine/network/plastic_block.h"
#include "engine/network/space.h"

namespace spikehelm::planning {

constexpr uint64_t kKiB = 1024, kMiB = kKiB * kKiB;

ByLevel<Footprint> predict_levels(const Network& network, Share share, Hardware hardware, bool at_start) {
  if (!hardware.gpu) return cpu::Forecast(network).predict(share, hardware.threads, {.started = !at_start});
  ByLevel<Footprint> footprints;
  for (size_t l = 0; l < footprints.size(); ++l) {
    share.level = static_cast<MemoryLevel>(l);
    footprints[l] = cuda::predict_footprint(network, share, {}, false, hardware.threads);
  }
  return footprints;
}

std::vector<uint64_t> queued_bytes_per_spike(const Network& network, const Share& share, Hardware hardware) {
  std::vector<uint64_t> bytes(network.model().populations.size());
  if (hardware.gpu) return bytes;
  for (const cpu::GroupPlan& group : cpu::plan_groups(network, share, hardware.threads, {})) {
    for (const cpu::BundlePlan& bundle : cpu::plan_bundles(network, group.tiles)) {
      if (!cpu::in_pieces(bundle.form) || !bundle.stored_at(share.level))
        bytes[bundle.source] +=
            static_cast<uint64_t>(std::ceil(cpu::EventQueue::kEventBytes * bundle.mean_length()));
    }
  }
  return bytes;
}

uint64_t process_bytes(const Network& network) {
  constexpr uint64_t kProgram = 24 * kMiB;  // resident in a run of one neuron
  constexpr uint64_t kPerTile = 48;         // the tiling, and the plan's placement and costs
  const Model& model = network.model();
  uint64_t bytes = kProgram + kPerTile * network.tiles().size() + network.space().bytes();
  for (const Population& population : model.populations) {
    bytes += sizeof population + bytes_of(population.input_spikes);
    if (population.sheet) bytes += bytes_of(population.sheet->points);
    for (const auto& [name, value] : population.params) {
      if (const auto* list = std::get_if<std::vector<double>>(&value)) bytes += bytes_of(*list);
    }
  }
  uint32_t weight_tables = 0, delay_tables = 0;
  for (uint32_t p = 0; p < model.projections.size(); ++p) {
    const Network::ProjectionFacts& facts = network.projection(p);
    bytes += sizeof(Projection) + sizeof facts + 2 * sizeof p;
    if (model.projections[p].listed) {
      bytes += model.projections[p].listed->bytes();
    } else if (facts.synapses > 0 &&
               !model.projections[p].spatial) {  // tables are numbered in order of first use
      if (facts.weights == weight_tables) bytes += bytes_of(network.weights(weight_tables++).values);
      if (facts.delays == delay_tables) bytes += bytes_of(network.delays(delay_tables++).steps);
    }
  }
  return bytes;
}

uint64_t output_bytes(const Network& network, const Share& share) {
  // Statistics has a record for each neuron, and a product for each pair of up to 200 in a population.
  constexpr uint64_t kPerNeuron = 32, kCorrelated = 200;
  constexpr uint64_t kFiles = 6 * kMiB, kPerTile = 96, kPerRecorded = 100;
  const uint64_t recorded = recorded_columns(network.model());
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
    most = std::max<uint64_t>(
        most, sizeof(float) * state_size(network, tile) + predict_plastic_state(network, tile));
  return kSlack + kCopies * most;
}

}  // namespace spikehelm::planning

#include "engine/planning/prediction.h"

#include "engine/cuda/footprint.h"
#include "engine/model/counts.h"

namespace spikehelm::planning {
namespace {

constexpr uint64_t kKiB = 1024, kMiB = kKiB * kKiB;

}  // namespace

ByLevel<Footprint> predict_levels(const Network& network, Share share, Hardware hardware, bool at_start) {
  if (!hardware.gpu) return cpu::predict_footprints(network, share, hardware.threads, at_start);
  ByLevel<Footprint> footprints;
  for (size_t l = 0; l < footprints.size(); ++l) {
    share.level = static_cast<MemoryLevel>(l);
    footprints[l] = cuda::predict_footprint(network, share);
  }
  return footprints;
}

uint64_t monitor_bytes(const Network& network) {
  // SpikeStatistics has a record for each neuron, and a product for each pair of up to 200 in a population.
  constexpr uint64_t kPerNeuron = 32, kCorrelated = 200;
  constexpr uint64_t kPerTile = 96, kPerSpikeGroup = 24 * kKiB, kWriters = 6 * kMiB;
  uint64_t bytes = kWriters + kPerTile * network.tiles().size();
  for (const Population& population : network.model().populations) {
    if (!population.simulated()) continue;
    const uint64_t correlated = std::min<uint64_t>(population.size, kCorrelated);
    bytes += kPerSpikeGroup + kPerNeuron * population.size + sizeof(uint16_t) * correlated * correlated / 2;
  }
  return bytes;
}

uint64_t process_bytes(const Network& network) {
  constexpr uint64_t kProgram = 24 * kMiB;  // resident in a run of one neuron
  constexpr uint64_t kPerTile = 48;         // the tiling, and the plan's placement and costs
  const Model& model = network.model();
  uint64_t bytes = kProgram + kPerTile * network.tiles().size();
  for (const Population& population : model.populations) {
    bytes += sizeof population + bytes_of(population.input_spikes);
    NeuronParameters::fields(population.params, [&](const char*, const NeuronValue& value) {
      if (const auto* list = std::get_if<std::vector<double>>(&value)) bytes += bytes_of(*list);
    });
  }
  uint32_t weight_tables = 0, delay_tables = 0;
  for (uint32_t p = 0; p < model.projections.size(); ++p) {
    const Network::ProjectionFacts& facts = network.projection(p);
    bytes += sizeof(Projection) + sizeof facts + 2 * sizeof p;
    if (model.projections[p].listed) {
      bytes += bytes_of(*model.projections[p].listed);
    } else if (facts.synapses > 0) {  // tables are numbered in order of first use
      if (facts.weights == weight_tables) bytes += bytes_of(network.weights(weight_tables++).values);
      if (facts.delays == delay_tables) bytes += bytes_of(network.delays(delay_tables++).steps);
    }
  }
  return bytes;
}

}  // namespace spikehelm::planning

#pragma once

#include <map>

#include "engine/network/neighbourhood.h"

namespace spikehelm {

class Network;

// What every rank derives from a model's sheets before any synapse is drawn.
class Space {
 public:
  // Of a projection that depends on distance. The expectations come from a sample of each tile's targets.
  struct Expected {
    double synapses = 0;
    double largest_indegree = 0;  // a bound on the expected in-degree of every target, from all of them
    double mean_weight = 0, mean_magnitude = 0;  // if the weight depends on distance; with weight_scale
    // By tile of the target: its synapses, and the sources near enough to be likely to have one.
    std::vector<double> tile_synapses, tile_sources;
  };

  // The model's space must be settled.
  Space(const Model& model, const Tiling& tiling, uint64_t seed);

  // Null for a population with no sheet or no neuron.
  const SheetLayout* layout(uint32_t population) const { return layouts_[population].get(); }

  // Null for a projection that does not depend on distance, or that has an empty end.
  const Expected* expected(uint32_t projection) const;

  // For the others.
  Neighbourhood neighbourhood(const Projection& projection) const {
    return {projection, *layout(projection.source), *layout(projection.target)};
  }

  // With places, for a population that has a layout.
  const std::vector<InputSpike>& input_spikes(uint32_t population) const {
    return input_spikes_.at(population);
  }

  uint64_t bytes() const;

 private:
  std::vector<std::unique_ptr<const SheetLayout>> layouts_;
  std::map<uint32_t, std::vector<InputSpike>> input_spikes_;
  std::map<uint32_t, Expected> expected_;
};

// Whether the projection can join only neurons that are near each other.
inline bool is_local(const Projection& projection) {
  return projection.spatial && projection.spatial->is_local;
}

// The source neurons among which the synapses of a projection into one tile are expected to lie.
double likely_sources(const Network& network, uint32_t projection, uint32_t tile);

// As in model/counts.h, but from the neurons' true positions.
uint64_t expected_synapses(const Network& network, uint32_t projection);
uint64_t expected_synapses(const Network& network);

// The places of these neurons, ascending.
std::vector<uint32_t> places_of(const Network& network, uint32_t population, std::vector<uint32_t> neurons);

}  // namespace spikehelm

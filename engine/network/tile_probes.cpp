#include "engine/network/tile_probes.h"

namespace spikehelm {

std::vector<TileProbe> make_probes(const Network& network, uint32_t tile, std::span<const Watched> watched) {
  const Tile& span = network.tiles()[tile];
  const Population& population = network.model().populations[span.population];
  if (!population.simulated()) return {};
  const std::vector<double> offsets = values_in(network, tile, population.neuron->variables[0].relative_to);
  std::vector<TileProbe> probes;
  uint32_t column = network.population(span.population).first_recorded;
  const auto add = [&](uint32_t neuron, uint32_t place) {
    if (const uint32_t index = network.place_of(span.population, neuron) - span.first; index < span.size)
      probes.push_back({index, place, offsets[index]});
  };
  for (const uint32_t neuron : population.recorded_neurons) add(neuron, column++);
  for (const Watched& each : watched) {
    if (each.population == span.population) add(each.neuron, each.column);
  }
  std::ranges::sort(probes, {}, &TileProbe::index);
  return probes;
}

}  // namespace spikehelm

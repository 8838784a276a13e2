#include "engine/backends/cpu/noise_cache.h"

#include "engine/base/arithmetic.h"
#include "engine/kernel/normal_draw.h"

namespace spikehelm::cpu {

const float* NoiseCache::normals(const Network& network, uint32_t tile, const CurrentInput& input,
                                 std::span<const uint32_t> listed, Step step) {
  const CurrentShape& shape = *input.shape;
  const Tile& span = network.tiles()[tile];
  const uint64_t interval = (step - input.first) / shape.noise_steps;
  Draws& draws = by_key_[shape.noise_key];
  if (std::exchange(draws.interval, interval) == interval) return draws.normals.data();
  const TileOrigin origin = network.tiles().origin(tile);
  const kernel::Sequence sequence = kernel::noise_sequence(shape.noise_key, origin.whole, interval)
                                        .from(kernel::positions_of(origin.offset));
  draws.normals.resize(listed.empty() ? round_up(span.size, kernel::kBatchWords) : listed.size());
  if (listed.empty()) network.kernels().draw_normals(sequence, span.size, draws.normals.data());
  for (size_t i = 0; i < listed.size(); ++i)
    draws.normals[i] = kernel::single_normal(sequence, listed[i] - span.first);
  return draws.normals.data();
}

uint64_t NoiseCache::bytes() const {
  uint64_t bytes = 0;
  for (const auto& [key, draws] : by_key_) bytes += bytes_of(draws.normals);
  return bytes;
}

uint64_t NoiseCache::predict_bytes(const Network& network, uint32_t tile) {
  const Tile& span = network.tiles()[tile];
  const Population& population = network.model().populations[span.population];
  uint64_t draws = 0;
  for (const Current& current : population.currents) {
    if (current.std_pa == 0) continue;
    draws += current.neurons.empty() ? round_up(span.size, kernel::kBatchWords)
                                     : current.neurons.size() * span.size / population.size;
  }
  return draws * sizeof(float);
}

}  // namespace spikehelm::cpu

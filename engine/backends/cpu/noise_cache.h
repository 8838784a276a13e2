#pragma once

#include "engine/network/current_shape.h"
#include "engine/network/neurons.h"

namespace spikehelm::cpu {

// The latest draws of the noise currents into one tile. They follow from the step alone, so they are no part
// of the tile's state.
class NoiseCache {
 public:
  // Standard normal numbers: one for each of `listed`, which count within the population, or else a whole
  // row.
  const float* normals(const Network& network, uint32_t tile, const CurrentInput& input,
                       std::span<const uint32_t> listed, Step step);

  uint64_t bytes() const;
  static uint64_t predict_bytes(const Network& network, uint32_t tile);

 private:
  struct Draws {
    std::optional<uint64_t> interval;
    AlignedVector<float> normals;
  };

  std::map<uint64_t, Draws> by_key_;
};

}  // namespace spikehelm::cpu

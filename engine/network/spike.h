#pragma once

#include <cstdint>

#include "engine/model/limits.h"

namespace spikehelm {

// Step k (1, 2, ...) takes the state from time (k - 1) dt to k dt. A spike emitted in it has time k dt.
using Step = uint64_t;

constexpr uint32_t kTileBits = 12;
constexpr uint32_t kMaxTileSize = 1U << kTileBits;

// Spikes are reported, and old ones forgotten, at least this often.
constexpr Step kLongestFrame = 10'000;

// Spikes are kept for at most this many steps beyond the longest delay.
constexpr Step kLongestChannelMemory = 20'000;

// Eight bytes, in memory and between ranks. Only the low bits of the step are kept: no spike is held for
// much longer than the longest delay, so the present step gives the rest.
class Spike {
 public:
  static constexpr Step kStepPeriod = Step{1} << (32 - kTileBits);
  static_assert(limits::kDelaySteps + kLongestChannelMemory + 2 * kLongestFrame < kStepPeriod);

  Spike() = default;
  constexpr Spike(uint32_t tile, uint32_t index, Step step)
      : tile_(tile), rest_(static_cast<uint32_t>(step) << kTileBits | index) {}

  constexpr uint32_t tile() const { return tile_; }
  constexpr uint32_t index() const { return rest_ & (kMaxTileSize - 1); }
  constexpr Step step(Step now) const { return now - (now - (rest_ >> kTileBits)) % kStepPeriod; }

 private:
  uint32_t tile_ = 0;
  uint32_t rest_ = 0;
};

// A spike as users see it.
struct RecordedSpike {
  Step step = 0;
  uint32_t population = 0, neuron = 0;
};

}  // namespace spikehelm

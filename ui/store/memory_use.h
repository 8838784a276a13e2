#pragma once

#include <span>

#include "engine/protocol/footprint.h"
#include "engine/protocol/frame.h"

namespace spikehelm::ui {

struct MemoryUse {
  Bytes host, device;
  uint64_t resident = 0;  // on the host, as the operating system counts it

  // The sum over some ranks.
  static MemoryUse of(std::span<const RankSample> ranks) {
    const auto sum = [&](uint64_t RankSample::*member) {
      uint64_t bytes = 0;
      for (const RankSample& rank : ranks) bytes += rank.*member;
      return bytes;
    };
    using R = RankSample;
    return {{sum(&R::synapse_bytes), sum(&R::index_bytes), sum(&R::state_bytes), sum(&R::buffer_bytes)},
            {sum(&R::device_synapse_bytes), sum(&R::device_index_bytes), sum(&R::device_state_bytes),
             sum(&R::device_buffer_bytes)},
            sum(&R::rss_bytes)};
  }
};

}  // namespace spikehelm::ui

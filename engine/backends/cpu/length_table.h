#pragma once

#include "engine/backends/cpu/row_format.h"

namespace spikehelm::cpu {

// The length of every row of a bundle, by source and then block: all that the procedural level keeps. A
// length takes as few bytes as the longest allows.
class LengthTable {
 public:
  LengthTable() = default;
  LengthTable(const Network& network, const BundlePlan& plan);

  const std::byte* of_source(uint32_t source) const { return data_.data() + source * blocks_ * width_; }
  uint32_t at(const std::byte* lengths, size_t block) const {
    return read_at<uint32_t>(lengths + block * width_) & mask_;
  }

  static size_t width_for(double longest) { return longest <= 0xFF ? 1 : longest <= 0xFFFF ? 2 : 4; }

  uint32_t longest() const { return longest_; }
  uint64_t synapses() const { return synapses_; }
  uint64_t bytes() const { return data_.capacity(); }

 private:
  std::vector<std::byte> data_;
  size_t blocks_ = 0, width_ = 1;
  uint32_t mask_ = 0, longest_ = 0;
  uint64_t synapses_ = 0;
};

}  // namespace spikehelm::cpu

#pragma once

#include "engine/backends/cpu/row_format.h"

namespace spikehelm::cpu {

// The length of every row of a bundle, by source and then block: all that the procedural level keeps. A
// length takes as few bits as the longest of its block allows.
class LengthTable {
 public:
  LengthTable() = default;
  LengthTable(const Network& network, const BundlePlan& plan);

  const std::byte* of_source(uint32_t source) const { return data_.data() + source * bytes_of_source_; }
  uint32_t at(const std::byte* lengths, size_t block) const {
    const Field field = fields_[block];
    return read_at<uint64_t>(lengths + field.first_bit / 8) >> field.first_bit % 8 & field.mask;
  }

  static double predict_bytes(const Network& network, const BundlePlan& plan);

  uint32_t longest() const { return longest_; }
  uint64_t synapses() const { return synapses_; }
  uint64_t bytes() const { return data_.capacity() + fields_.capacity() * sizeof(Field); }

 private:
  struct Field {
    uint32_t first_bit, mask;
  };

  std::vector<std::byte> data_;
  std::vector<Field> fields_;  // by block
  size_t bytes_of_source_ = 0;
  uint32_t longest_ = 0;
  uint64_t synapses_ = 0;
};

}  // namespace spikehelm::cpu

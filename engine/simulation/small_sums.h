#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace spikehelm {

// Exact sums that take two bytes each until one of them needs more.
class SmallSums {
 public:
  // Grows in small steps, as doubling would leave much of the memory unused.
  void resize(size_t count) {
    if (count > low_.capacity()) low_.reserve(count + count / 8);
    low_.resize(count);
  }

  uint64_t operator[](size_t i) const { return low_[i] + (i < rest_.size() ? rest_[i] : 0); }

  void add(size_t i, uint64_t amount) {
    const uint64_t sum = low_[i] + amount;
    if (sum <= UINT16_MAX) {
      low_[i] = static_cast<uint16_t>(sum);
      return;
    }
    rest_.resize(low_.size());
    rest_[i] += sum;
    low_[i] = 0;
  }

  void reset(size_t i) {
    low_[i] = 0;
    if (i < rest_.size()) rest_[i] = 0;
  }

 private:
  std::vector<uint16_t> low_;
  std::vector<uint64_t> rest_;
};

}  // namespace spikehelm

// The bytes of a stored row.
//
// A row of pieces is a header, that many entries, the next header, and so on up to a header with no entries.
// An entry is a 16-bit slot, followed by an 8-bit weight code unless all weights are equal. A piece is read
// in the step in which its first entries are due, and BundlePlan::steps_per_piece says how much later its
// last can be.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include "engine/backends/cpu/bundle_plan.h"

namespace spikehelm::cpu {

struct PieceHeader {
  static constexpr uint32_t kLargest = 0xFFFF;

  uint16_t entries = 0;
  uint16_t wait = 0;  // steps after the piece before, or after the spike; 0 continues an overlong piece
};

constexpr uint32_t entry_bytes(RowForm form) { return form == RowForm::pieces ? 3 : 2; }

// A row of events is an array of these.
class StoredEvent {
 public:
  StoredEvent() = default;
  StoredEvent(uint32_t slot, uint32_t delay, int32_t weight)
      : bits_(static_cast<uint64_t>(weight) << kWeightShift | uint64_t{delay} << 16 | slot) {}

  uint16_t slot() const { return static_cast<uint16_t>(bits_); }
  uint32_t delay() const { return (bits_ >> 16) & kDelayMask; }
  int32_t weight() const { return static_cast<int32_t>(static_cast<int64_t>(bits_) >> kWeightShift); }

 private:
  static constexpr int kWeightShift = 64 - kWeightBits;
  static constexpr uint32_t kDelayMask = (1U << (kWeightShift - 16)) - 1;
  static_assert(limits::kDelaySteps < kDelayMask);

  uint64_t bits_ = 0;
};

// A row of wide events is an array of these.
class __attribute__((packed)) WideEvent {
 public:
  WideEvent() = default;
  WideEvent(uint32_t slot, uint32_t delay, int32_t weight)
      : weight_(weight), delay_(delay), slot_(static_cast<uint16_t>(slot)) {}

  uint16_t slot() const { return slot_; }
  uint32_t delay() const { return delay_; }
  int32_t weight() const { return weight_; }

 private:
  int32_t weight_ = 0;
  uint32_t delay_ = 0;
  uint16_t slot_ = 0;
};

constexpr uint32_t event_bytes(RowForm form) {
  return form == RowForm::wide_events ? sizeof(WideEvent) : sizeof(StoredEvent);
}

// Rows are packed, so nothing in them is aligned.
template <class T>
T read_at(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void write_at(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// Turns the words of kernel/row_draw.h into what a block's synapses mean.
class BlockDecoder {
 public:
  BlockDecoder(const Network& network, const Block& block) {
    const WeightTable& weights = network.weights(network.projection(block.projection).weights);
    const DelayTable& delays = network.delays(network.projection(block.projection).delays);
    weights_ = weights.values.data();
    delays_ = delays.steps.data();
    delay_mask_ = delays.mask();
    negative_codes_ = weights.negative;
    first_slot_ = block.sums.first;
    negative_offset_ = block.sums.negative_offset;
    if (negative_codes_ == weights.values.size()) first_slot_ += std::exchange(negative_offset_, 0);
  }

  bool one_channel() const { return negative_codes_ == 0 || negative_offset_ == 0; }
  uint32_t shortest_delay() const { return delays_[0]; }

  uint32_t slot_in_one_channel(uint32_t synapse) const { return first_slot_ + kernel::target_of(synapse); }
  uint32_t slot(uint32_t synapse) const {
    return slot_in_one_channel(synapse) +
           (kernel::weight_code_of(synapse) < negative_codes_ ? negative_offset_ : 0);
  }
  uint32_t delay(uint32_t synapse) const { return delays_[synapse & delay_mask_]; }
  int32_t weight(uint32_t synapse) const { return weights_[kernel::weight_code_of(synapse)]; }

 private:
  const int32_t* weights_;
  const uint32_t* delays_;
  uint32_t delay_mask_, negative_codes_, first_slot_, negative_offset_;
};

}  // namespace spikehelm::cpu

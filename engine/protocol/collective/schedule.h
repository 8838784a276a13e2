// Who sends what to whom in each round of a collective.
//
// Every rank has the same row of slots, and a message copies slots into the receiver's slots of the same
// number. All messages of a round carry what the senders held before that round.
//
// | Collective                               | Slot s holds                                              |
// | broadcast, reduce, allreduce, scan       | the whole vector, or its part s if the algorithm cuts it  |
// | scatter, gather, allgather               | the block of rank s                                       |
// | reduce-scatter                           | the block whose result rank s gets                        |
// | alltoall                                 | a block whose destination is its origin plus s            |
// | barrier                                  | the news that rank s has arrived, which takes no byte     |
#pragma once

#include <bit>

#include "engine/protocol/collective/spec.h"

namespace spikehelm {

// `count` slots from `first`, wrapping round; or, if `bit` is not 0, every slot whose number has that bit.
struct Slots {
  uint32_t first = 0, count = 1, bit = 0;

  template <class Use>
  void for_each(uint32_t row, Use use) const {
    for (uint32_t i = 0; i < count; ++i)
      use(bit != 0 ? i / bit * 2 * bit + bit + i % bit : (first + i) % row);
  }
};

// On which side of the operator the arriving value goes, if it does not simply replace the slot.
enum class Merge { replace, on_left, on_right };

struct Transfer {
  uint32_t sender = 0, receiver = 0;
  Slots blocks;
  Merge merge = Merge::replace;
};

using Round = std::vector<Transfer>;

// How often 1 must double to reach that many ranks: log₂, rounded up.
constexpr uint32_t doublings(uint32_t ranks) { return std::bit_width(ranks - 1); }

// A small value that works each round out when asked, as a ring of 4,096 ranks has 17 million messages.
class Schedule {
 public:
  // Reductions work on 32-bit integers, so their size is rounded up to those.
  static constexpr uint64_t kElementBytes = 4;

  // Throws InputError if the algorithm or the root does not fit.
  Schedule(const CollectiveSpec& spec, uint32_t ranks);

  const CollectiveSpec& spec() const { return spec_; }
  uint32_t ranks() const { return ranks_; }
  uint32_t rounds() const;
  Round round(uint32_t index) const;

  uint32_t slot_count() const;
  uint64_t slot_offset(uint32_t slot) const;  // in bytes; slot_count() gives the end of the row
  uint64_t slot_bytes(uint32_t slot) const { return slot_offset(slot + 1) - slot_offset(slot); }
  uint64_t bytes(const Transfer& transfer) const;

  // Whether a rank has something in a slot before the first round, and whether that is a result after the
  // last.
  bool starts_with(uint32_t rank, uint32_t slot) const;
  bool ends_with(uint32_t rank, uint32_t slot) const;

  bool splits_vector() const;

 private:
  CollectiveSpec spec_;
  uint32_t ranks_;
};

}  // namespace spikehelm

#pragma once

#include <array>
#include <vector>

#include "engine/backends/cpu/row_format.h"
#include "engine/base/aligned.h"
#include "engine/base/memory.h"
#include "engine/network/spike.h"

namespace spikehelm::cpu {

// Synaptic events that wait for their step. Every step has a chain of chunks, so the queue
// grows with the events in flight and never drops one.
class EventQueue {
 public:
  static constexpr size_t kEventBytes = sizeof(int32_t) + sizeof(uint16_t);  // a weight and its slot
  static constexpr size_t kCodedEventBytes =
      sizeof(uint32_t);  // a slot, and above it a weight's place in a table

  // A queue holds events of one of these two kinds.
  EventQueue(uint32_t longest_delay, size_t event_bytes);

  static void write_event(std::byte* place, uint32_t slot, int32_t weight) {
    write_at(place, weight);
    write_at(place + sizeof weight, static_cast<uint16_t>(slot));
  }

  // A copy of what push() needs, which the compiler can keep in registers through a row.
  class Writer {
   public:
    explicit Writer(EventQueue& queue)
        : queue_(queue),
          tails_(queue.tails_.data()),
          step_mask_(queue.tails_.size() - 1),
          chunk_mask_(queue.chunk_bytes_ - 1) {}

    void push(Step due, uint32_t slot, int32_t weight) const {
      write_event(claim(due, kEventBytes), slot, weight);
    }

    // Calls write(i, place) for each event. A store to a place that has only just been loaded would hold up
    // the next load, so the places come first.
    template <size_t kBytes, class DueOf, class Write>
    __attribute__((always_inline)) void push_all(size_t count, DueOf due_of, Write write) const {
      constexpr size_t kAtOnce = 256;
      std::array<std::byte*, kAtOnce> places;
      for (size_t first = 0; first < count; first += kAtOnce) {
        const size_t claimed = std::min(count - first, kAtOnce);
#pragma GCC unroll 4
        for (size_t i = 0; i < claimed; ++i) places[i] = claim(due_of(first + i), kBytes);
#pragma GCC unroll 4
        for (size_t i = 0; i < claimed; ++i) write(first + i, places[i]);
      }
    }

   private:
    std::byte* claim(Step due, size_t event_bytes) const {
      std::byte*& tail = tails_[due & step_mask_];
      std::byte* event = tail;
      // A full chunk ends on a chunk boundary, as does the null tail of an empty step.
      if (__builtin_expect((reinterpret_cast<uintptr_t>(event) & chunk_mask_) == 0, 0))
        event = queue_.extend(&tail);
      tail = event + event_bytes;
      __builtin_prefetch(event + 2 * kCacheLine, 1);  // hardware follows fewer streams than there are delays
      return event;
    }

    EventQueue& queue_;
    std::byte** tails_;
    size_t step_mask_;
    uintptr_t chunk_mask_;
  };

  // Adds the events due in `step` to their slots, and forgets them.
  void drain(Step step, int32_t* sums);
  void drain_wide(Step step, int32_t* sums);
  void drain_coded(Step step, const int32_t* weights, int32_t* sums);

  // The events due in the `steps` after `now`, counted in whole chunks.
  uint64_t about_due(Step now, uint32_t steps) const;

  uint64_t bytes() const;

  // Any step may hold a nearly empty chunk, so long delays get small ones.
  static size_t chunk_bytes(uint32_t longest_delay) {
    return longest_delay < 1024 ? 4096 : longest_delay < 16384 ? 256 : 64;
  }

 private:
  // A chunk starts with the tail of the one before it. Events fill the rest exactly if its size is a power
  // of 4.
  static constexpr size_t kHeaderBytes = 16;

  template <size_t kBytes, class Add>
  void drain_by(Step step, Add add_event);

  // It finds the step from the place of its tail, which spares push() a register.
  std::byte* extend(std::byte* const* tail);

  std::vector<std::byte*> tails_;
  std::vector<uint32_t> chunks_;  // of each step
  size_t chunk_bytes_, event_bytes_;
  std::vector<Buffer> slabs_;
  size_t unused_in_slab_ = 0;
  std::byte* free_chunk_ = nullptr;  // each starts with the address of the next
};

}  // namespace spikehelm::cpu

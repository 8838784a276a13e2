// Values that the program's threads write under the rank's lock, and that the reporter reads without it.
#pragma once

#include <atomic>

#include "engine/protocol/tap_wire.h"

namespace spikehelm::tap {

class Counter {
 public:
  uint64_t value() const { return value_.load(std::memory_order_relaxed); }
  void operator+=(uint64_t more) { value_.store(value() + more, std::memory_order_relaxed); }
  void add_without_lock(uint64_t more) { value_.fetch_add(more, std::memory_order_relaxed); }

  // For the reporter: what has been added since it last asked.
  uint64_t take() {
    const uint64_t before = taken_;
    return (taken_ = value()) - before;
  }

 private:
  std::atomic<uint64_t> value_ = 0;
  uint64_t taken_ = 0;
};

// Sums stretches of time in one word, so that it can be read while it runs. The lowest bit says that it does.
class Timer {
 public:
  void start(Nanoseconds time) { word_.store(2 * (read(time) - time) + 1, std::memory_order_relaxed); }
  void stop(Nanoseconds time) { word_.store(2 * read(time), std::memory_order_relaxed); }

  Nanoseconds read(Nanoseconds time) const {
    const int64_t word = word_.load(std::memory_order_relaxed);
    return (word >> 1) + (word & 1) * time;
  }

 private:
  std::atomic<int64_t> word_ = 0;
};

// A list that only grows. The reporter sees an item once it has been published.
template <class Item, size_t kMost>
class GrowingList {
 public:
  size_t size() const { return size_.load(std::memory_order_acquire); }
  bool is_full() const { return size() == kMost; }
  Item& operator[](size_t index) { return items_[index]; }
  Item& next() { return items_[size()]; }
  Item& publish() { return items_[size_.fetch_add(1, std::memory_order_release)]; }

 private:
  std::array<Item, kMost> items_;
  std::atomic<size_t> size_ = 0;
};

}  // namespace spikehelm::tap

#include "engine/backends/cpu/event_queue.h"

#include <algorithm>
#include <bit>

namespace spikehelm::cpu {

EventQueue::EventQueue(uint32_t longest_delay, size_t event_bytes)
    : tails_(std::bit_ceil(longest_delay + 1)),
      chunks_(tails_.size()),
      chunk_bytes_(chunk_bytes(longest_delay)),
      event_bytes_(event_bytes) {}

std::byte* EventQueue::extend(std::byte* const* tail) {
  ++chunks_[static_cast<size_t>(tail - tails_.data())];
  std::byte* chunk = nullptr;
  if (free_chunk_ != nullptr) {
    chunk = std::exchange(free_chunk_, read_at<std::byte*>(free_chunk_));
  } else {
    if (unused_in_slab_ == 0) {
      slabs_.emplace_back(slabs_.empty() ? Buffer::kHugePage / 2 : Buffer::kHugePage);
      unused_in_slab_ = slabs_.back().size();
    }
    unused_in_slab_ -= chunk_bytes_;
    chunk = slabs_.back().data() + unused_in_slab_;
  }
  write_at(chunk, *tail);
  return chunk + kHeaderBytes;
}

template <size_t kBytes, class Add>
void EventQueue::drain_by(Step step, Add add_event) {
  chunks_[step & (chunks_.size() - 1)] = 0;
  for (std::byte* tail = std::exchange(tails_[step & (tails_.size() - 1)], nullptr); tail != nullptr;) {
    std::byte* const chunk = tail - 1 - (reinterpret_cast<uintptr_t>(tail - 1) & (chunk_bytes_ - 1));
    auto* const earlier = read_at<std::byte*>(chunk);
    // The next chunk to be read is fetched line by line during this one.
    const std::byte* upcoming = earlier != nullptr ? earlier - chunk_bytes_ : chunk;
    const std::byte* event = chunk + kHeaderBytes;
    constexpr size_t kInLine = kCacheLine / kBytes;
    for (; event + kInLine * kBytes <= tail; upcoming += kInLine * kBytes) {
      __builtin_prefetch(upcoming);
#pragma GCC unroll 16
      for (size_t i = 0; i < kInLine; ++i, event += kBytes) add_event(event);
    }
    for (; event != tail; event += kBytes) add_event(event);
    write_at(chunk, std::exchange(free_chunk_, chunk));
    tail = earlier;
  }
}

void EventQueue::drain(Step step, int32_t* sums) {
  drain_by<kEventBytes>(step, [sums](const std::byte* event) {
    sums[read_at<uint16_t>(event + sizeof(int32_t))] += read_at<int32_t>(event);
  });
}

void EventQueue::drain_wide(Step step, int32_t* sums) {
  drain_by<kEventBytes>(step, [sums](const std::byte* event) {
    auto* const sum = reinterpret_cast<std::byte*>(sums + read_at<uint16_t>(event + sizeof(int32_t)));
    write_at(sum, read_at<int64_t>(sum) + kernel::wide_units(read_at<int32_t>(event)));
  });
}

void EventQueue::drain_coded(Step step, const int32_t* weights, int32_t* sums) {
  drain_by<kCodedEventBytes>(step, [=](const std::byte* event) {
    const auto word = read_at<uint32_t>(event);
    sums[word & 0xFFFF] += weights[word >> 16];
  });
}

uint64_t EventQueue::about_due(Step now, uint32_t steps) const {
  uint64_t chunks = 0;
  for (Step step = now + 1; step <= now + std::min<Step>(steps, chunks_.size()); ++step)
    chunks += chunks_[step & (chunks_.size() - 1)];
  return chunks * ((chunk_bytes_ - kHeaderBytes) / event_bytes_);
}

uint64_t EventQueue::bytes() const {
  uint64_t total = bytes_of(tails_) + bytes_of(chunks_);
  for (const Buffer& slab : slabs_) total += slab.size();
  return total - unused_in_slab_;
}

}  // namespace spikehelm::cpu

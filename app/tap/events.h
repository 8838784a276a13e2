// The calls that are traced one by one: those that have returned, and those that have not.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "app/tap/counters.h"

namespace spikehelm::tap {

// Short calls are traced only while there is credit, which each report renews. A call that is long enough to
// matter for the waiting is traced whenever there is room.
class EventRing {
 public:
  explicit EventRing(uint32_t ranks)
      : renewal_(std::clamp<uint64_t>(32'768 / ranks, 32, 512)),
        long_call_(kReportInterval / static_cast<Nanoseconds>(2 * renewal_)),
        credit_until_(kRenewalsSaved * renewal_) {}

  void add(Event event, std::span<const Part> parts) {
    uint64_t written = written_.load(std::memory_order_relaxed);
    const uint64_t end = written + std::max<size_t>(parts.size(), 1);
    if ((end > credit_until_.load(std::memory_order_relaxed) && event.end - event.begin < long_call_) ||
        end - read_.load(std::memory_order_acquire) > kRoom)
      return dropped_ += 1;
    for (size_t i = 0; written < end; ++i, ++written) {
      if (!parts.empty()) event.part = parts[i];
      event.continues = i > 0;
      (*events_)[written % kRoom] = event;
    }
    written_.store(written, std::memory_order_release);
  }

  void report(Report& report) {
    const uint64_t written = written_.load(std::memory_order_acquire);
    for (uint64_t next = read_; next < written; ++next) report.events.push_back((*events_)[next % kRoom]);
    read_.store(written, std::memory_order_release);
    credit_until_ =
        std::min(std::max(credit_until_.load(), written) + renewal_, written + kRenewalsSaved * renewal_);
    report.head.dropped_calls = dropped_.take();
  }

 private:
  static constexpr uint64_t kRoom = 32'768, kRenewalsSaved = 32;

  std::unique_ptr<std::array<Event, kRoom>> events_ = std::make_unique<std::array<Event, kRoom>>();
  uint64_t renewal_;
  Nanoseconds long_call_;
  std::atomic<uint64_t> written_ = 0, read_ = 0, credit_until_;
  Counter dropped_;
};

// The call that one thread is in. The thread never waits for the reporter, which reads again if it has
// changed.
class OpenCall {
 public:
  static constexpr size_t kMostParts = 32;

  void open(const Event& event, std::span<const Part> parts) {
    change([&] {
      call_.event = event;
      call_.count = std::min(parts.size(), kMostParts);
      std::copy_n(parts.begin(), call_.count, call_.parts.begin());
      call_.lasts_until = INT64_MAX;
    });
  }

  // A row of tests stays open for a moment after each of them.
  void close(Nanoseconds lasts_until) {
    change([&] { call_.lasts_until = lasts_until; });
  }

  void report(Report& report) const {
    constexpr int kMostTries = 8;
    for (int tries = 0; tries < kMostTries; ++tries) {
      const uint32_t version = version_.load(std::memory_order_acquire);
      const State seen = call_;
      std::atomic_thread_fence(std::memory_order_acquire);
      if (version % 2 != 0 || version != version_.load(std::memory_order_relaxed)) continue;
      if (seen.lasts_until < report.head.now || seen.event.begin > report.head.now) return;
      for (size_t i = 0; i < std::max<size_t>(seen.count, 1); ++i) {
        Event& event = report.open.emplace_back(seen.event);
        event.end = report.head.now;
        event.continues = i > 0;
        if (seen.count > 0) event.part = seen.parts[i];
      }
      return;
    }
  }

  std::atomic<bool> is_taken = false;  // by a thread

 private:
  struct State {
    Event event;
    Nanoseconds lasts_until = 0;
    size_t count = 0;
    std::array<Part, kMostParts> parts;
  };

  void change(const auto& write) {
    const uint32_t version = version_.load(std::memory_order_relaxed);
    version_.store(version + 1, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
    write();
    version_.store(version + 2, std::memory_order_release);
  }

  std::atomic<uint32_t> version_ = 0;
  State call_;
};

}  // namespace spikehelm::tap

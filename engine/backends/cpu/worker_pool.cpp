#include "engine/backends/cpu/worker_pool.h"

#include <utility>

namespace spikehelm::cpu {

WorkerPool::WorkerPool(uint32_t threads, Patience patience) : patience_(patience), errors_(threads) {
  for (uint32_t thread = 1; thread < threads; ++thread)
    workers_.emplace_back([this, thread] { work(thread); });
}

WorkerPool::~WorkerPool() {
  call_ = nullptr;
  ++round_;
  round_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void WorkerPool::attempt(uint32_t thread) {
  try {
    call_(job_, thread);
  } catch (...) {
    errors_[thread] = std::current_exception();
  }
}

void WorkerPool::dispatch(const void* job, Call call) {
  if (workers_.empty()) return call(job, 0);
  job_ = job;
  call_ = call;
  unfinished_.store(workers_.size(), std::memory_order_relaxed);
  ++round_;
  round_.notify_all();
  attempt(0);
  for (Backoff backoff(patience_); unfinished_.load(std::memory_order_acquire) != 0;) backoff.wait();
  for (std::exception_ptr& error : errors_) {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
  }
}

void WorkerPool::work(uint32_t thread) {
  for (uint32_t seen = 0;; ++seen) {
    for (Backoff backoff(patience_); round_.load(std::memory_order_acquire) == seen;) {
      if (backoff.sleepy()) {
        round_.wait(seen);
      } else {
        backoff.wait();
      }
    }
    if (call_ == nullptr) return;
    attempt(thread);
    unfinished_.fetch_sub(1, std::memory_order_release);
  }
}

}  // namespace spikehelm::cpu

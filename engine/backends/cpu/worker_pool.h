#pragma once

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "engine/base/aligned.h"
#include "engine/base/backoff.h"

namespace spikehelm::cpu {

// Runs a job on every thread and waits for all, thousands of times a second. Idle workers sleep.
class WorkerPool {
 public:
  WorkerPool(uint32_t threads, Patience patience);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  // Calls job(0) on this thread and job(1), job(2), ... on the workers. Rethrows what any of them throws.
  template <class Job>
  void run(const Job& job) {
    dispatch(&job, [](const void* erased, uint32_t thread) { (*static_cast<const Job*>(erased))(thread); });
  }

 private:
  using Call = void (*)(const void* job, uint32_t thread);

  void dispatch(const void* job, Call call);
  void attempt(uint32_t thread);
  void work(uint32_t thread);

  Patience patience_;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::thread> workers_;
  alignas(kCacheLine) std::atomic<uint32_t> round_{0};
  const void* job_ = nullptr;
  Call call_ = nullptr;  // null tells the workers to end
  alignas(kCacheLine) std::atomic<uint32_t> unfinished_{0};
};

}  // namespace spikehelm::cpu

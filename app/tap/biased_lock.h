#pragma once

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace spikehelm::tap {

// Only the program's threads take it, and never during a call that may block. An atomic exchange would wait
// for the library's stores to reach other cores. So the thread that made the lock uses plain stores until a
// second thread comes, which has the kernel put the missing fence into the first.
class BiasedLock {
 public:
  BiasedLock() : is_shared_(syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0) {
    is_owner = true;
  }

  void lock() {
    if (is_owner) {
      owner_holds_.store(true, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      if (!is_shared_.load(std::memory_order_relaxed)) return;
      owner_holds_.store(false, std::memory_order_release);
      is_owner = false;
    }
    while (is_held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    if (is_shared_.exchange(true)) return;
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
    while (owner_holds_.load(std::memory_order_acquire)) std::this_thread::yield();
  }

  void unlock() { (is_owner ? owner_holds_ : is_held_).store(false, std::memory_order_release); }

 private:
  static inline thread_local bool is_owner = false;  // a process has one such lock
  std::atomic<bool> is_shared_, owner_holds_ = false, is_held_ = false;
};

}  // namespace spikehelm::tap

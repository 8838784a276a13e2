#pragma once

#include <deque>
#include <future>
#include <mutex>

#include "engine/output/results/branch.h"

namespace spikehelm {

// Completes the branches of a long run on other threads of rank 0, one after another.
class BranchQueue {
 public:
  // `bytes` is the room that the branch still needs on the disk.
  void add(const std::filesystem::path& folder, Step fork, uint64_t bytes);
  uint64_t promised_bytes() const;

  // Waits until there is room for one more, and no branch needs the run's journal after that step. Throws if
  // one of them cannot get its copy.
  void prepare_cut(Step step);

  // Waits for all. Returns why one of them is not complete, or else nothing.
  std::string finish();

 private:
  struct Entry {
    std::filesystem::path folder;
    Step fork = 0;
    uint64_t bytes = 0;
    std::shared_future<bool> joined, completed;  // false after a failure

    bool has_ended() const {
      return completed.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }
  };

  std::mutex completing_;
  std::deque<Entry> entries_;  // those that have failed stay, to be tried again
};

}  // namespace spikehelm

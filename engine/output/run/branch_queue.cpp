#include "engine/output/run/branch_queue.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace spikehelm {
namespace {

constexpr ptrdiff_t kMostUnfinished = 16;
constexpr int kNiceness = 10;  // the simulation comes first

// A failure is reported when the work is tried again.
bool succeeds(const auto& work) try {
  work();
  return true;
} catch (const std::exception&) {
  return false;
}

}  // namespace

void BranchQueue::add(const std::filesystem::path& folder, Step fork, uint64_t bytes) {
  std::promise<bool> joined;
  Entry entry{folder, fork, bytes, joined.get_future()};
  const auto work = [this](results::UnfinishedBranch branch, std::promise<bool> has_joined) {
    setpriority(PRIO_PROCESS, gettid(), std::max(getpriority(PRIO_PROCESS, 0), kNiceness));
    has_joined.set_value(succeeds([&] { branch.join_journal(); }));
    const std::lock_guard lock(completing_);
    return succeeds([&] { branch.complete(); });
  };
  entry.completed =
      std::async(std::launch::async, work, results::UnfinishedBranch(folder), std::move(joined));
  entries_.push_back(std::move(entry));
}

uint64_t BranchQueue::promised_bytes() const {
  uint64_t bytes = 0;
  for (const Entry& entry : entries_) bytes += entry.bytes;
  return bytes;
}

void BranchQueue::prepare_cut(Step step) {
  if (std::ssize(entries_) >= kMostUnfinished) (entries_.end() - kMostUnfinished)->completed.wait();
  std::erase_if(entries_, [](const Entry& entry) { return entry.has_ended() && entry.completed.get(); });
  for (const Entry& entry : entries_) {
    if (entry.fork > step && !entry.joined.get()) results::UnfinishedBranch(entry.folder).join_journal();
  }
}

std::string BranchQueue::finish() {
  std::string failure;
  for (const Entry& entry : entries_) entry.completed.wait();
  for (const Entry& entry : std::exchange(entries_, {})) {
    try {
      if (!entry.completed.get()) results::UnfinishedBranch(entry.folder).complete();
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
  }
  return failure;
}

}  // namespace spikehelm

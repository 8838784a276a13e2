#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "engine/base/error.h"

namespace spikehelm::results {

// The right to write in a run folder. Throws InputError if it cannot be written, or a run is using it.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ < 0 || access(folder.c_str(), W_OK) != 0)
      give_up(folder, fmt::format("cannot be written: {}", std::strerror(errno)));
    // Some cluster file systems have no locks, and that is no reason to refuse.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      give_up(folder, "another run is using this folder");
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  [[noreturn]] void give_up(const std::filesystem::path& folder, const std::string& cause) const {
    if (descriptor_ >= 0) close(descriptor_);
    refuse("{}: {}", folder.string(), cause);
  }

  int descriptor_;
};

}  // namespace spikehelm::results

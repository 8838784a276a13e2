#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "engine/base/descriptor.h"
#include "engine/base/error.h"

namespace spikehelm::results {

// The folder is locked while the result is open. Throws InputError if it cannot be written, or a run is using
// it.
inline Descriptor lock_folder(const std::filesystem::path& folder) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || access(folder.c_str(), W_OK) != 0)
    refuse("{}: cannot be written: {}", folder.string(), std::strerror(errno));
  // Some cluster file systems have no locks, and that is no reason to refuse.
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    refuse("{}: another run is using this folder", folder.string());
  return lock;
}

}  // namespace spikehelm::results

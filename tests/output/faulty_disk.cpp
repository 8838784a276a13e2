// Preloaded into a run, it lists what is synced, renamed and removed in the file $DISK_LOG. The call and file
// in $DISK_FAULT, such as "close spikes.h5", fails once as a network file system's can.
// The run is killed just after the call whose number, counted from 1, is $DISK_KILL.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string path_of(int descriptor) {
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 ? path.data() : "";
}

// Returns what the call gave, unless it is the one to fail.
int noted(const char* call, const std::string& path, int result) {
  const char *log = std::getenv("DISK_LOG"), *fault = std::getenv("DISK_FAULT");
  if (log == nullptr || result != 0) return result;
  const std::string line = std::string(call) + ' ' + path.substr(path.rfind('/') + 1);
  const int file = open(log, O_WRONLY | O_APPEND | O_CREAT, 0644);
  dprintf(file, "%s\n", line.c_str());
  real<int(int)>("close")(file);
  static std::atomic<int> calls = 0;
  if (const char* last = std::getenv("DISK_KILL"); last != nullptr && std::to_string(++calls) == last)
    raise(SIGKILL);
  static bool has_failed = false;
  if (fault == nullptr || line != fault || has_failed) return 0;
  has_failed = true;
  errno = EIO;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones
extern "C" {

int fsync(int descriptor) { return noted("fsync", path_of(descriptor), real<int(int)>("fsync")(descriptor)); }

int close(int descriptor) {
  const bool was_written = (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
  const std::string path = was_written ? path_of(descriptor) : "";
  const int result = real<int(int)>("close")(descriptor);
  return was_written ? noted("close", path, result) : result;
}

int rename(const char* from, const char* to) noexcept {
  return noted("rename", to, real<int(const char*, const char*)>("rename")(from, to));
}

int remove(const char* path) noexcept {
  return noted("remove", path, real<int(const char*)>("remove")(path));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#include "engine/base/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>
#include <optional>

#include "engine/base/arithmetic.h"
#include "engine/base/control_groups.h"

namespace spikehelm {
namespace {

size_t system_page() {
  static const auto kBytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return kBytes;
}

// The number after `key` in a file of the kernel's; the first number if there is no key.
std::optional<uint64_t> read_number(const std::string& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  uint64_t value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

// Where one version of control groups keeps a group's limit, and its use without cached files.
struct GroupFiles {
  const char *limit, *used;
};
constexpr GroupFiles kVersion1{"/memory.limit_in_bytes", "total_rss"};
constexpr GroupFiles kVersion2{"/memory.max", "anon"};

uint64_t headroom_with(uint64_t swap_kib) {
  const std::optional<uint64_t> kib = read_number("/proc/meminfo", "MemAvailable:");
  return std::min(kib ? (*kib + swap_kib) * 1024 : ~uint64_t{0},
                  control_group_headroom("/proc/self/cgroup", "/sys/fs/cgroup"));
}

}  // namespace

uint64_t resident_bytes() {
  uint64_t size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * system_page();
}

uint64_t peak_resident_bytes() { return read_number("/proc/self/status", "VmHWM:").value_or(0) * 1024; }

uint64_t control_group_headroom(const std::string& membership, const std::string& root) {
  uint64_t headroom = ~uint64_t{0};
  for (const ControlGroup& group : control_groups("memory", membership, root)) {
    const GroupFiles& files = group.version == 1 ? kVersion1 : kVersion2;
    if (const auto limit = read_number(group.folder + files.limit)) {
      const uint64_t used = read_number(group.folder + "/memory.stat", files.used).value_or(0);
      headroom = std::min(headroom, *limit - std::min(*limit, used));
    }
  }
  return headroom;
}

uint64_t available_bytes() { return headroom_with(0); }

uint64_t bytes_before_kill() { return headroom_with(read_number("/proc/meminfo", "SwapFree:").value_or(0)); }

void release_free_memory() {
#if defined(__GLIBC__)
  malloc_trim(0);
#endif
}

Buffer::Buffer(size_t bytes) : size_(round_up(bytes, system_page())) {
  if (size_ == 0) return;
  const size_t slack = size_ >= kHugePage ? kHugePage : 0;
  void* mapped = mmap(nullptr, size_ + slack, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(mapped);
  if (slack == 0) return;
  const size_t skipped = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  if (skipped > 0) munmap(mapped, skipped);
  data_ += skipped;
  munmap(data_ + size_, slack - skipped);
  madvise(data_, size_, MADV_HUGEPAGE);
}

void Buffer::shrink(size_t bytes) {
  const size_t kept = round_up(bytes, system_page());
  if (kept >= size_) return;
  munmap(data_ + kept, size_ - kept);
  size_ = kept;
}

}  // namespace spikehelm

#include "engine/comm/host.h"

#include <fmt/core.h>
#include <sched.h>

#include <fstream>

#include "engine/base/memory.h"
#include "engine/base/text.h"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace spikehelm {
namespace {

cpu_set_t own_cores() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  return allowed;
}

uint32_t count_usable(const cpu_set_t& allowed) {
  auto cores = static_cast<uint64_t>(CPU_COUNT(&allowed));

  // A container may see every core and yet be given the time of only a few.
  uint64_t quota = 0, period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0)
    cores = std::min(cores, quota / period);
  return std::max<uint32_t>(cores, 1);
}

}  // namespace

bool mpi_reads_gpu() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

uint32_t count_cores() { return count_usable(own_cores()); }

uint32_t count_cores(const Communicator& host) {
  cpu_set_t allowed = own_cores();
  for (const cpu_set_t& other : host.all_gather_one(allowed)) CPU_OR(&allowed, &allowed, &other);
  return count_usable(allowed);
}

std::string find_shortage(const MemoryRequest& request, uint64_t of_machine, std::optional<uint64_t> limit) {
  if (const uint64_t total = request.held_on_device + request.device;
      limit && request.device > 0 && total > *limit) {
    return fmt::format("rank {} would need about {} on its device, and the limit is {}", request.rank,
                       format_bytes(total), format_bytes(*limit));
  }
  if (request.free_on_device && request.device > *request.free_on_device) {
    return fmt::format("rank {} would need about {} more on its device, and has {} free there", request.rank,
                       format_bytes(request.device), format_bytes(*request.free_on_device));
  }
  if (limit) {
    const uint64_t total = resident_bytes() + request.host;
    if (total <= *limit) return "";
    return fmt::format("rank {} would need about {}, and the limit is {}", request.rank, format_bytes(total),
                       format_bytes(*limit));
  }
  const uint64_t available = available_bytes();
  if (of_machine <= available) return "";
  return fmt::format("the machine of rank {} would need about {}, and has {} free", request.rank,
                     format_bytes(of_machine), format_bytes(available));
}

}  // namespace spikehelm

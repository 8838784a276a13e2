#include "engine/comm/host.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/stat.h>

#include <fstream>

#include "engine/base/control_groups.h"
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

// A control group's limit on CPU time, in cores. It may be less than the cores that the group can see.
struct Quota {
  uint64_t group = 0;  // its inode, which is the same in every container
  double cores = 0;
};

std::vector<Quota> own_quotas() {
  std::vector<Quota> quotas;
  for (const ControlGroup& group : control_groups("cpu")) {
    double time = 0, period = 0;  // no limit is "max" or -1
    if (group.version == 2) {
      std::ifstream(group.folder + "/cpu.max") >> time >> period;
    } else {
      std::ifstream(group.folder + "/cpu.cfs_quota_us") >> time;
      std::ifstream(group.folder + "/cpu.cfs_period_us") >> period;
    }
    struct stat status {};
    if (time > 0 && period > 0 && stat(group.folder.c_str(), &status) == 0)
      quotas.push_back({status.st_ino, time / period});
  }
  return quotas;
}

// A rank's part of its tightest quota. `all` has a group once for each rank in it.
double share_of_time(std::span<const Quota> own, std::span<const Quota> all) {
  double share = CPU_SETSIZE;
  for (const Quota& quota : own)
    share = std::min(share,
                     quota.cores / static_cast<double>(std::ranges::count(all, quota.group, &Quota::group)));
  return share;
}

uint32_t count_usable(const cpu_set_t& allowed, double time) {
  constexpr double kRounding = 1e-6;
  return static_cast<uint32_t>(std::max(std::min<double>(CPU_COUNT(&allowed), time + kRounding), 1.0));
}

}  // namespace

bool mpi_reads_gpu() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return mpi_is_running() && MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

uint32_t count_cores() {
  const std::vector<Quota> own = own_quotas();
  return count_usable(own_cores(), share_of_time(own, own));
}

uint32_t count_cores(const Communicator& host) {
  cpu_set_t allowed = own_cores();
  for (const cpu_set_t& other : host.all_gather_one(allowed)) CPU_OR(&allowed, &allowed, &other);
  const std::vector<Quota> own = own_quotas();
  return count_usable(allowed, host.sum(share_of_time(own, host.all_gather<Quota>(own))));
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

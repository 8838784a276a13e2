#include "engine/comm/host.h"

#include <fmt/core.h>
#include <sched.h>

#include <fstream>

#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace spikehelm {

uint32_t count_cores(const Communicator& host) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  for (const cpu_set_t& other : host.all_gather_one(allowed)) CPU_OR(&allowed, &allowed, &other);
  auto cores = static_cast<uint64_t>(CPU_COUNT(&allowed));

  // A container may see every core and yet be given the time of only a few.
  uint64_t quota = 0, period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0)
    cores = std::min(cores, quota / period);
  return std::max<uint32_t>(cores, 1);
}

std::string check_memory(const Communicator& world, const Communicator& host, uint64_t need,
                         std::optional<uint64_t> limit) {
  const uint64_t need_of_host = host.sum(need);
  std::string problem;
  if (const uint64_t total = resident_bytes() + need; limit && total > *limit) {
    problem = fmt::format("rank {} would need about {}, and the limit is {}", world.rank(),
                          format_bytes(total), format_bytes(*limit));
  } else if (const uint64_t available = available_bytes(); !limit && need_of_host > available) {
    problem = fmt::format("the machine of rank {} would need about {}, and has {} free", world.rank(),
                          format_bytes(need_of_host), format_bytes(available));
  }
  return world.first_text(problem);
}

}  // namespace spikehelm

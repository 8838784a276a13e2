// What the ranks of one machine share: its cores and its memory.
#pragma once

#include <optional>

#include "engine/comm/communicator.h"

namespace spikehelm {

// The cores that the ranks of `host` may use between them.
uint32_t count_cores(const Communicator& host);

// Those of this process alone.
uint32_t count_cores();

inline uint32_t default_threads(uint32_t cores, uint32_t ranks) { return std::max(cores / ranks, 1U); }

// Whether this MPI library can send from and receive into the memory of a GPU.
bool mpi_reads_gpu();

// What a rank is about to add to its memory.
struct MemoryRequest {
  uint32_t rank = 0;
  uint64_t host = 0, device = 0;
  uint64_t held_on_device = 0;
  std::optional<uint64_t> free_on_device;  // empty if it has no GPU
};

// Empty if the request fits, and otherwise its need and the limit. `limit` applies to the host and to the
// device each. Without one, the ranks of a machine share what it has free, and ask for `of_machine` in all.
std::string find_shortage(const MemoryRequest& request, uint64_t of_machine, std::optional<uint64_t> limit);

}  // namespace spikehelm

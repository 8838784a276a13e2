#pragma once

#include "engine/base/backoff.h"
#include "engine/network/backend.h"

namespace spikehelm {

// `cuda_emulated` runs the CUDA back end's kernels on the host, slowly. It is a test aid.
enum class BackendKind { automatic, cpu, cuda, cuda_emulated };

template <>
struct Names<BackendKind> {
  static constexpr std::string_view what = "back end";
  static constexpr std::array all = {"auto", "cpu", "cuda", "cuda-emulated"};
};

struct BackendChoice {
  BackendKind kind = BackendKind::automatic;
  bool build_on_host = false;  // for comparison: draw a GPU's synapses on the host, and copy them
  uint32_t threads = 1;
  Patience patience = Patience::shared_core();
  uint32_t local_rank = 0, local_ranks = 1;  // among the ranks of this machine
  bool mpi_reads_gpu = false;
};

// The GPU of one rank of a machine that has `gpus`, and how many of its ranks use that one.
struct GpuSeat {
  uint32_t gpu = 0, sharers = 1;
};

constexpr GpuSeat find_seat(uint32_t local_rank, uint32_t local_ranks, uint32_t gpus) {
  const uint32_t gpu = local_rank % gpus;
  return {gpu, local_ranks / gpus + (gpu < local_ranks % gpus ? 1 : 0)};
}

// Adds to `notes` what the user should know of the choice. Throws InputError if it cannot be met.
std::unique_ptr<Backend> make_backend(const Network& network, const BackendChoice& choice,
                                      std::vector<std::string>& notes);

}  // namespace spikehelm

#include "engine/backends/backend_choice.h"

#include "engine/backends/cpu/cpu_backend.h"
#include "engine/backends/cuda/cuda_backend.h"
#include "engine/base/error.h"

namespace spikehelm {
namespace {

std::unique_ptr<Backend> make_on_gpu(const Network& network, const BackendChoice& choice,
                                     std::vector<std::string>& notes) {
  const cuda::GpuCensus census = cuda::count_gpus();
  if (census.count == 0) fail("{}", census.why_none);
  const GpuSeat seat = find_seat(choice.local_rank, choice.local_ranks, census.count);
  std::unique_ptr<Backend> backend =
      cuda::make_backend(network, cuda::open_gpu(seat.gpu),
                         {choice.threads, choice.build_on_host, choice.mpi_reads_gpu, seat.sharers});
  if (seat.sharers > 1)
    notes.push_back(fmt::format("{} ranks share GPU {}, and take turns on it", seat.sharers, seat.gpu));
  return backend;
}

}  // namespace

std::unique_ptr<Backend> make_backend(const Network& network, const BackendChoice& choice,
                                      std::vector<std::string>& notes) {
  if (choice.kind == BackendKind::cuda_emulated) {
    notes.emplace_back("cuda-emulated runs the GPU's kernels on the CPU, as a test aid; no GPU is used");
    const uint64_t seed = network.seed() + choice.local_rank;
    return cuda::make_backend(network, cuda::make_emulated_device(seed, {.host_threads = choice.threads}),
                              {choice.threads, choice.build_on_host});
  }
  if (choice.kind != BackendKind::cpu) {
    try {
      return make_on_gpu(network, choice, notes);
    } catch (const std::exception& error) {
      if (choice.kind == BackendKind::cuda)
        refuse("--backend cuda needs a GPU, but {}. Use --backend cpu", error_text(error));
      notes.push_back("running on the CPU, because " + error_text(error));
    }
  }
  return cpu::make_backend(network, choice.threads, choice.patience);
}

}  // namespace spikehelm

#include "app/cli/commands.h"
#include "engine/backends/backend_choice.h"
#include "engine/comm/host.h"
#include "engine/output/estimate/memory_output.h"
#include "engine/output/session/model_options.h"
#include "engine/output/session/run_arguments.h"

namespace spikehelm::cli {

int estimate_command(Words words) {
  ModelOptions model;
  planning::JobShape job;
  BackendKind backend = BackendKind::automatic;
  std::optional<uint32_t> threads;
  std::optional<uint64_t> gpu_bytes;
  std::optional<uint32_t> largest_tile;
  bool as_json = false;
  Usage usage{"spikehelm estimate", "Predicts each memory level's need without building the network.",
              model_options(model)};
  usage.add(
      {whole_option("--ranks", "R", "MPI ranks (default 1)", job.ranks, 1, 1 << 20),
       whole_option("--threads", "T",
                    "Threads in each rank (default: this machine's cores, shared among the ranks)", threads,
                    1, 1024),
       listed_option("--backend", "B", "What would compute, with no need for a GPU here", {"cpu", "cuda"},
                     "cpu", [&](Text text) { backend = parse_name<BackendKind>(text); }),
       enum_option<PlacementKind>("--placement", "P", "Where tiles start", job.placement, job.placement),
       largest_tile_option(largest_tile),
       {"--gpu-memory", "SIZE", "Also names the fewest GPUs of this size, as in 80GiB; implies cuda",
        [&](Text text) { gpu_bytes = size_from(text); }},
       json_flag(as_json)});
  if (!parse_arguments(usage, words)) return kExitDone;
  if (gpu_bytes && backend == BackendKind::cpu) refuse("--gpu-memory is for --backend cuda, not cpu");
  job.hardware = {gpu_bytes || (backend != BackendKind::automatic && backend != BackendKind::cpu),
                  threads.value_or(default_threads(count_cores(), job.ranks))};

  Model loaded = load_model(model, {}, job.ranks);
  if (!largest_tile) largest_tile = largest_tile_for(loaded, job.ranks);
  const Network network(std::move(loaded), 1, kernel::select_kernels(), *largest_tile);
  const planning::Estimate estimate = planning::estimate(network, job, gpu_bytes);
  fmt::print("{}", as_json ? to_json(estimate) : to_text(estimate));
  return kExitDone;
}

}  // namespace spikehelm::cli

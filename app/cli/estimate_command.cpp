#include "app/cli/commands.h"
#include "app/cli/model_arguments.h"
#include "engine/comm/host.h"
#include "engine/output/estimate/memory_output.h"
#include "engine/backends/backend_choice.h"

namespace spikehelm::cli {

int estimate_command(Words words) {
  using Text = const std::string&;
  ModelOptions model;
  planning::JobShape job;
  BackendKind backend = BackendKind::automatic;
  std::optional<uint32_t> threads;
  std::optional<uint64_t> gpu_bytes;
  bool as_json = false;
  Usage usage{"estimate", "Predicts each memory level's need without building the network.",
              model_arguments(model)};
  usage.options.insert(
      usage.options.end(),
      {{"--ranks", "R", "MPI ranks (default 1)",
        [&](Text text) { job.ranks = whole_number_from(text, 1, 1 << 20); }},
       {"--threads", "T", "Threads in each rank (default: this machine's cores, shared among the ranks)",
        [&](Text text) { threads = whole_number_from(text, 1, 1024); }},
       {"--backend", "B", "cpu (default) or cuda; no GPU is needed",
        [&](Text text) { backend = parse_name<BackendKind>(text); }},
       {"--placement", "P", "area, round-robin or balanced (default)",
        [&](Text text) { job.placement = parse_name<PlacementKind>(text); }},
       {"--gpu-memory", "SIZE", "Also names the fewest GPUs of this size, as in 80GiB; implies cuda",
        [&](Text text) { gpu_bytes = size_from(text); }},
       {"--json", "", "Prints JSON, for programs", [&](Text) { as_json = true; }}});
  if (!parse_arguments(usage, words)) return kExitDone;
  if (gpu_bytes && backend == BackendKind::cpu) refuse("--gpu-memory is for --backend cuda, not cpu");
  job.hardware = {gpu_bytes || (backend != BackendKind::automatic && backend != BackendKind::cpu),
                  threads.value_or(default_threads(count_cores(), job.ranks))};

  const Network network(load_model(model), 1);
  const planning::Estimate estimate = planning::estimate(network, job, gpu_bytes);
  fmt::print("{}", as_json ? to_json(estimate) : to_text(estimate));
  return kExitDone;
}

}  // namespace spikehelm::cli

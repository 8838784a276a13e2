#include "app/cli/run/dry_run.h"

#include "engine/base/clock.h"
#include "engine/base/files.h"
#include "engine/base/memory.h"
#include "engine/comm/host.h"
#include "engine/formats/load.h"
#include "engine/model/counts.h"
#include "engine/network/space.h"
#include "engine/output/estimate/memory_output.h"
#include "engine/simulation/memory_guard.h"

namespace spikehelm {
namespace {

std::filesystem::path claim_file(const std::filesystem::path& folder, bool force) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) refuse("{}: cannot be made a run folder: {}", folder.string(), to_lower(error.message()));
  std::filesystem::path file = folder / "dry-run.json";
  if (!force && std::filesystem::exists(file, error)) {
    refuse("{}: this folder holds an earlier dry run; choose another --out, or add --force to replace it",
           folder.string());
  }
  return file;
}

void build(Backend& backend, const Share& share, planning::DryRun& run) {
  std::unique_ptr<Backend::Prepared> prepared = backend.prepare(share, {});
  run.phases = prepared->times;
  backend.install(std::move(prepared), {}, {}, 0);
  release_free_memory();
  const RankSample sample = backend.take_work().sample;
  run.measured = {planning::host_bytes(sample), planning::device_bytes(sample)};
  run.rank_synapses = backend.synapses();
  run.rss_bytes = resident_bytes();
  run.peak_rss_bytes = peak_resident_bytes();
}

}  // namespace

void dry_run(const RunOptions& options, bool as_json) {
  const Stopwatch since_start;
  Model loaded = load_model(options.model, options.memory_limit, options.ranks.value_or(1));
  const uint32_t largest_tile =
      options.largest_tile.value_or(largest_tile_for(loaded, options.ranks.value_or(1)));
  const Network network(std::move(loaded), options.seed, kernel::select_kernels(options.simd), largest_tile);
  const Model& model = network.model();
  planning::DryRun run{.model = model.name,
                       .level = options.memory_level,
                       .ranks = options.ranks.value_or(1),
                       .neurons = neuron_count(model),
                       .synapses = expected_synapses(network),
                       .notes = model.notes};
  run.threads = options.threads.value_or(default_threads(count_cores(), run.ranks));
  const Stopwatch backend_start;
  const std::unique_ptr<Backend> backend =
      make_backend(network, {options.backend, options.build_on_host, run.threads}, run.notes);
  const double backend_start_s = backend_start.elapsed();
  run.backend = backend->name();
  run.device = backend->device_name();
  if (const std::string note = note_on_stored_projections(model);
      run.level == MemoryLevel::procedural && !note.empty()) {
    run.notes.push_back(note);
  }

  const Plan plan{first_placement(network, options.placement, run.ranks), run.level, expected_costs(network)};
  std::ranges::copy(placement_notes(network, options.placement, plan.placement, run.ranks),
                    std::back_inserter(run.notes));
  run.rank = planning::fullest_rank(network, plan.placement, run.ranks);
  const Share share = share_of(plan, run.rank, run.ranks);
  run.rank_tiles = share.tiles.size();
  for (const uint32_t tile : share.tiles) {
    if (model.populations[network.tiles()[tile].population].simulated())
      run.rank_neurons += network.tiles()[tile].size;
  }

  run.predicted = backend->predict(share);
  const MemoryRequest request{run.rank, planning::host_peak(run.predicted),
                              planning::device_peak(run.predicted), 0, backend->free_device_bytes()};
  if (const std::string shortage = find_shortage(request, request.host, options.memory_limit);
      !shortage.empty()) {
    throw InputError(explain_shortage(shortage, run.level));
  }
  const std::filesystem::path file = options.out ? claim_file(*options.out, options.force) : "";

  build(*backend, share, run);
  run.construction_s = since_start.elapsed() - backend_start_s;
  if (options.out) write_file(file, to_json(run));
  fmt::print("{}", as_json ? to_json(run) : to_text(run));
}

}  // namespace spikehelm

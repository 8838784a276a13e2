#include "engine/output/estimate/memory_output.h"

#include <nlohmann/json.hpp>

namespace spikehelm::planning {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json by_kind(const Bytes& bytes) {
  return {{"synapse_bytes", bytes.synapses},
          {"index_bytes", bytes.index},
          {"state_bytes", bytes.state},
          {"buffer_bytes", bytes.buffers}};
}

Json by_kind(const Peak& peak) {
  Json json = by_kind(peak.held);
  json["scratch_bytes"] = peak.scratch;
  json["process_bytes"] = peak.process;
  json["peak_bytes"] = peak.total();
  json["rank"] = peak.rank;
  return json;
}

std::string row(std::string_view label, const std::vector<std::string>& cells) {
  std::string line = fmt::format("{:<18}", label);
  for (const std::string& cell : cells) line += fmt::format("{:>11}", cell);
  return line + "\n";
}

std::vector<std::string> cells(const Bytes& bytes, std::initializer_list<uint64_t> more) {
  std::vector<uint64_t> all = {bytes.synapses, bytes.index, bytes.state, bytes.buffers};
  all.insert(all.end(), more);
  std::vector<std::string> texts(all.size());
  std::ranges::transform(all, texts.begin(), format_bytes);
  return texts;
}

std::string table(const Estimate& estimate, std::string_view title, Peak LevelEstimate::*memory) {
  std::string text =
      "\n" + row(title, {"synapses", "index", "state", "buffers", "scratch", "process", "peak"});
  for (size_t l = 0; l < estimate.levels.size(); ++l) {
    const Peak& peak = estimate.levels[l].*memory;
    text += row(fmt::format("level {}", Names<MemoryLevel>::all[l]),
                cells(peak.held, {peak.scratch, peak.process, peak.total()}));
  }
  return text;
}

std::string lines_of(const std::vector<std::string>& notes) {
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) text += "note: " + note + "\n";
  return text;
}

}  // namespace

std::string to_json(const Estimate& estimate) {
  const JobShape& job = estimate.job;
  Json json = {{"format", 1},
               {"model", estimate.model},
               {"neurons", estimate.neurons},
               {"synapses", estimate.synapses},
               {"ranks", job.ranks},
               {"threads", job.hardware.threads},
               {"backend", job.hardware.gpu ? "cuda" : "cpu"},
               {"placement", name_of(job.placement)},
               {"notes", estimate.notes}};
  if (estimate.gpu_bytes) json["gpu_memory_bytes"] = *estimate.gpu_bytes;
  for (size_t l = 0; l < estimate.levels.size(); ++l) {
    const LevelEstimate& level = estimate.levels[l];
    Json& entry = json["levels"][Names<MemoryLevel>::all[l]];
    entry["peak_bytes_per_rank"] = (job.hardware.gpu ? level.device : level.host).total();
    entry["host"] = by_kind(level.host);
    if (job.hardware.gpu) entry["device"] = by_kind(level.device);
    if (estimate.gpu_bytes) entry["fewest_gpus"] = level.fewest_gpus ? Json(*level.fewest_gpus) : Json();
  }
  return dump(json);
}

std::string to_text(const Estimate& estimate) {
  const JobShape& job = estimate.job;
  std::string text = fmt::format("{}: {} and {} on {} of {}\nPredicted for the rank that needs the most:\n",
                                 estimate.model, counted(estimate.neurons, "neuron"),
                                 counted(estimate.synapses, "synapse"), counted(job.ranks, "rank"),
                                 job.hardware.gpu ? "1 GPU" : counted(job.hardware.threads, "thread"));
  if (job.hardware.gpu) text += table(estimate, "Device", &LevelEstimate::device);
  text += table(estimate, "Host", &LevelEstimate::host);
  if (estimate.gpu_bytes) text += fmt::format("\nFewest GPUs of {}:\n", format_bytes(*estimate.gpu_bytes));
  for (size_t l = 0; estimate.gpu_bytes && l < estimate.levels.size(); ++l) {
    const std::optional<uint32_t> fewest = estimate.levels[l].fewest_gpus;
    text += row(fmt::format("level {}", Names<MemoryLevel>::all[l]),
                {fewest ? format_count(*fewest) : "no number is enough"});
  }
  return text + lines_of(estimate.notes);
}

std::string to_json(const DryRun& run) {
  return dump(
      {{"format", 1},
       {"model", run.model},
       {"neurons", run.neurons},
       {"synapses", run.synapses},
       {"ranks", run.ranks},
       {"threads", run.threads},
       {"backend", run.backend},
       {"device", run.device.empty() ? Json() : Json(run.device)},
       {"memory_level", name_of(run.level)},
       {"rank", run.rank},
       {"rank_tiles", run.rank_tiles},
       {"rank_neurons", run.rank_neurons},
       {"rank_synapses", run.rank_synapses},
       {"memory", {{"host", by_kind(run.measured.host)}, {"device", by_kind(run.measured.device)}}},
       {"predicted", {{"host", by_kind(run.predicted.host)}, {"device", by_kind(run.predicted.device)}}},
       {"rss_bytes", run.rss_bytes},
       {"peak_rss_bytes", run.peak_rss_bytes},
       {"construction_s", run.construction_s},
       {"construction",
        {{"neurons_s", run.phases.neurons_s},
         {"local_synapses_s", run.phases.local_synapses_s},
         {"remote_synapses_and_maps_s", run.phases.remote_synapses_s}}},
       {"notes", run.notes}});
}

std::string to_text(const DryRun& run) {
  std::string text = fmt::format(
      "{}: a dry run of rank {} of {}, at level {} on the {} back end\n{} and {} in {}, built in {:.2f} "
      "s\n\n",
      run.model, run.rank, format_count(run.ranks), name_of(run.level), run.backend,
      counted(run.rank_neurons, "neuron"), counted(run.rank_synapses, "synapse"),
      counted(run.rank_tiles, "tile"), run.construction_s);
  text += row("", {"synapses", "index", "state", "buffers", "total"});
  const auto add = [&](const std::string& name, Bytes Footprint::*memory) {
    const Bytes &measured = run.measured.*memory, &predicted = run.predicted.*memory;
    text += row(name + ", measured", cells(measured, {measured.total()}));
    text += row(name + ", predicted", cells(predicted, {predicted.total()}));
  };
  if (run.backend != "cpu") add("device", &Footprint::device);
  add("host", &Footprint::host);
  text += fmt::format("\nresident {}, peak {}; no step was run, so the buffers have not filled\n",
                      format_bytes(run.rss_bytes), format_bytes(run.peak_rss_bytes));
  return text + lines_of(run.notes);
}

}  // namespace spikehelm::planning

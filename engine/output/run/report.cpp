#include "engine/output/run/report.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/output/run/run_folder.h"
#include "engine/protocol/command.h"

namespace spikehelm {
namespace {

using Json = nlohmann::ordered_json;
using Figure = std::optional<double>;

Json or_null(Figure figure) { return figure ? Json(*figure) : Json(); }

Figure ratio(double amount, double per) { return per > 0 ? Figure(amount / per) : std::nullopt; }

Figure real_time_factor(const Totals& totals) { return ratio(totals.wall_s, totals.timed_ms / 1000); }

Figure mean_rate(const Summary& summary) {
  double spikes = 0;
  for (const PopulationSummary& population : summary.totals.populations)
    spikes += static_cast<double>(population.spikes);
  return ratio(spikes, static_cast<double>(summary.run.neurons) * summary.totals.duration_ms / 1000);
}

Figure load_balance(const Totals& totals) {
  if (totals.timed_ms <= 0) return std::nullopt;
  double useful_s = 0;
  for (const RankSample& rank : totals.ranks) useful_s += rank.useful_s();
  return std::min(ratio(useful_s / static_cast<double>(totals.ranks.size()), totals.busiest_s).value_or(1),
                  1.0);
}

uint64_t peak_rss_bytes(const Summary& summary) {
  return std::accumulate(summary.peaks.begin(), summary.peaks.end(), uint64_t{0});
}

Json memory_by_kind(const Totals& totals) {
  Json json;
  const auto add = [&](const char* kind, uint64_t RankSample::*host, uint64_t RankSample::*device) {
    uint64_t on_hosts = 0, on_devices = 0;
    for (const RankSample& rank : totals.ranks) {
      on_hosts += rank.*host;
      on_devices += rank.*device;
    }
    json["host"][kind] = on_hosts;
    json["device"][kind] = on_devices;
  };
  add("synapse_bytes", &RankSample::synapse_bytes, &RankSample::device_synapse_bytes);
  add("index_bytes", &RankSample::index_bytes, &RankSample::device_index_bytes);
  add("state_bytes", &RankSample::state_bytes, &RankSample::device_state_bytes);
  add("buffer_bytes", &RankSample::buffer_bytes, &RankSample::device_buffer_bytes);
  return json;
}

// A move's measured gain joins the entry of that move.
Json list_commands(const std::vector<Outcome>& outcomes) {
  Json commands = Json::array();
  for (const Outcome& outcome : outcomes) {
    const Json entry = Json::parse(to_json(outcome));
    if (!outcome.applied || outcome.command != kRebalanceResult) {
      commands.push_back(entry);
      continue;
    }
    const auto move = std::find_if(commands.rbegin(), commands.rend(), [&](const Json& earlier) {
      return earlier.value("tiles_moved", 0) > 0 && earlier["time_ms"] == entry["rebalance_time_ms"];
    });
    if (move == commands.rend()) continue;
    for (const char* key : {"speedup_measured", "speedup_unmeasured", "efficiency_measured"}) {
      if (entry.contains(key)) (*move)[key] = entry[key];
    }
  }
  return commands;
}

Json list_weights(const Summary& summary) {
  Json list = Json::array();
  for (const auto& [weights, is_whole] : summary.totals.weights) {
    const PathwayInfo& projection = summary.run.projections[weights.projection];
    const bool any = weights.sampled > 0;
    list.push_back({{"projection", weights.projection + 1},
                    {"source", summary.run.populations[projection.source].name},
                    {"target", summary.run.populations[projection.target].name},
                    {"synapse", projection.synapse},
                    {"measured_synapses", weights.sampled},
                    {"is_sample", !is_whole},
                    {"mean", any ? Json(weights.mean) : Json()},
                    {"std", any ? Json(weights.std) : Json()}});
  }
  return list;
}

Json list_branches(const std::vector<Branch>& branches, bool from_branch) {
  Json list = Json::array();
  for (uint32_t number = 1; const Branch& branch : branches) {
    list.push_back(
        {{"branch", number},
         {"folder", from_branch ? fmt::format("../{}", number) : results::branch_name(number).string()},
         {"fork_ms", branch.fork_ms},
         {"end_ms", branch.end_ms}});
    ++number;
  }
  return list;
}

}  // namespace

std::string report_json(const Summary& summary, const ModelOptions& options,
                        const std::vector<Outcome>& commands, std::optional<double> fork_ms) {
  const RunInfo& run = summary.run;
  const Totals& totals = summary.totals;
  const Construction& built = summary.construction;
  Json json = {{"format", 1},
               {"version", SPIKEHELM_VERSION},
               {"model", run.model},
               {"scale", options.scale},
               {"indegree_scale", options.indegree_scale},
               {"state", options.state ? Json(*options.state) : Json()},
               {"thalamus", options.thalamus},
               {"plastic", options.plastic},
               {"seed", run.seed},
               {"ranks", run.ranks},
               {"threads", run.threads},
               {"backend", run.backend},
               {"device", run.device.empty() ? Json() : Json(run.device)},
               {"simd", summary.simd},
               {"memory_level", summary.memory_level},
               {"exchange", summary.exchange},
               {"neurons", run.neurons},
               {"synapses", run.synapses},
               {"dt_ms", run.dt_ms},
               {"warmup_ms", totals.warmup_ms},
               {"duration_ms", totals.duration_ms},
               {"ended_by", summary.ended_by},
               {"spikes", totals.spikes},
               {"spike_digest", format_digest(totals.digest)},
               {"rate_hz", or_null(mean_rate(summary))},
               {"backend_start_s", summary.backend_start_s},
               {"construction_s", built.total_s},
               {"construction",
                {{"neurons_s", built.neurons_s},
                 {"local_synapses_s", built.local_synapses_s},
                 {"remote_synapses_and_maps_s", built.remote_synapses_s},
                 {"preparation_s", built.total_s - built.drawing_s()}}},
               {"real_time_factor", or_null(real_time_factor(totals))},
               {"load_balance", or_null(load_balance(totals))},
               {"peak_rss_bytes", peak_rss_bytes(summary)},
               {"memory", memory_by_kind(totals)},
               {"predicted_levels", Json::object()},
               {"notes", run.notes},
               {"by_rank", Json::array()},
               {"populations", Json::array()},
               {"weights", list_weights(summary)},
               {"commands", list_commands(commands)},
               {"branches", list_branches(summary.branches, fork_ms.has_value())}};
  if (fork_ms) json.update({{"branch", summary.branches.size() + 1}, {"fork_ms", *fork_ms}});
  if (summary.resumed_from_ms) json["resumed_from_ms"] = *summary.resumed_from_ms;
  if (!summary.fault.empty()) json["fault"] = summary.fault;
  for (const LevelNeed& need : summary.levels) {
    json["predicted_levels"][need.level] = {{"host_bytes", need.host_bytes},
                                            {"device_bytes", need.device_bytes},
                                            {"refusal", need.refusal.empty() ? Json() : Json(need.refusal)}};
  }
  for (size_t rank = 0; rank < totals.ranks.size(); ++rank) {
    Json& entry = json["by_rank"].emplace_back();
    entry["backend"] = summary.backends.at(rank);
    entry["device"] = summary.devices.at(rank).empty() ? Json() : Json(summary.devices[rank]);
    RankSample::fields(totals.ranks[rank], [&](const char* key, auto value) { entry[key] = value; });
    entry["peak_rss_bytes"] = summary.peaks.at(rank);
  }
  for (const PopulationSummary& population : totals.populations) {
    json["populations"].push_back({{"name", population.name},
                                   {"neurons", population.neurons},
                                   {"spikes", population.spikes},
                                   {"rate_hz", or_null(population.rate_hz)},
                                   {"cv_isi", or_null(population.cv_isi)},
                                   {"correlation", or_null(population.correlation)}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string summarise(const Summary& summary, const std::filesystem::path& folder) {
  const RunInfo& run = summary.run;
  const Totals& totals = summary.totals;
  const auto shown = [](Figure figure) { return figure ? fmt::format("{:.3g}", *figure) : "undefined"; };
  const std::string branches =
      summary.branches.empty()
          ? ""
          : fmt::format("{} in {}\n", counted(summary.branches.size(), "branch", "branches"),
                        (folder / results::branch_name(1)).parent_path().string());
  return fmt::format(
      "{}: {} and {} on {} of {}, built in {:.2f} s\n"
      "{} ms: {}, digest {}, mean rate {} spikes/s\n"
      "real-time factor {}, load balance {}, peak memory {}\n"
      "{}report: {}\n",
      run.model, counted(run.neurons, "neuron"), counted(run.synapses, "synapse"), counted(run.ranks, "rank"),
      counted(run.threads, "thread"), summary.construction.total_s, totals.warmup_ms + totals.duration_ms,
      counted(totals.spikes, "spike"), format_digest(totals.digest), shown(mean_rate(summary)),
      shown(real_time_factor(totals)), shown(load_balance(totals)), format_bytes(peak_rss_bytes(summary)),
      branches, (folder / kReportFile).string());
}

}  // namespace spikehelm

// `spikehelm plan`: what each strategy would make of a recorded run's costs on other numbers of ranks.
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "engine/balance/placement.h"
#include "engine/balance/strategies.h"
#include "engine/base/clock.h"
#include "engine/output/results/stored_run.h"
#include "engine/output/session/model_options.h"
#include "engine/output/session/run_arguments.h"
#include "engine/protocol/recording.h"

namespace spikehelm::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr uint64_t kMostRanks = 1 << 16;

// All for one second of model time after the warm-up.
struct Recorded {
  Workload work;
  double sent_spikes = 0, modelled_spikes = 0;  // over the frames of the p2p exchange
  double span_ms = 0;
};

bool has_tiles_of(const RunInfo& run, const Network& network) {
  bool same = run.tiles.size() == network.tiles().size() &&
              run.populations.size() == network.model().populations.size();
  for (uint32_t tile = 0; same && tile < run.tiles.size(); ++tile) {
    same = run.tiles[tile].population == network.tiles()[tile].population &&
           run.tiles[tile].neurons == network.tiles()[tile].size;
  }
  return same;
}

Network network_of(const std::filesystem::path& file, const RunInfo& run, Model model, uint64_t seed) {
  const uint32_t largest_tile = largest_tile_giving(model, run.tiles.size()).value_or(kNoSplit);
  Network network(std::move(model), seed, kernel::select_kernels(), largest_tile);
  if (!has_tiles_of(run, network))
    refuse("{}: this run was of another model; name its file with --model", file.string());
  return network;
}

Recorded read_costs(const std::filesystem::path& file, RecordingReader& reader, const Network& network,
                    double warmup_ms) {
  const RunInfo& run = reader.run();
  const std::vector<double> by_tile(run.tiles.size()), by_population(run.populations.size());
  Recorded recorded{
      {Placement(by_tile.size()), by_tile, std::vector<double>(run.ranks, 1), by_tile, by_population}};
  Workload& work = recorded.work;
  Workload one_frame = work;
  while (const std::optional<Frame> frame = reader.next()) {
    if (frame->end_ms <= std::max(frame->begin_ms, warmup_ms) || frame->tiles.size() != by_tile.size())
      continue;
    recorded.span_ms += frame->end_ms - frame->begin_ms;
    for (size_t tile = 0; tile < by_tile.size(); ++tile) {
      work.costs[tile] += frame->tiles[tile].cost_s;
      one_frame.present[tile] = frame->tiles[tile].owner;
    }
    one_frame.spikes = by_population;
    for (size_t i = 0; i < frame->spike_counts.size(); ++i) {
      work.spikes[i % by_population.size()] += frame->spike_counts[i];
      one_frame.spikes[i % by_population.size()] += frame->spike_counts[i];
    }
    if (frame->exchange != name_of(ExchangeKind::p2p) || frame->traffic.empty()) continue;
    for (const Traffic& traffic : frame->traffic) recorded.sent_spikes += static_cast<double>(traffic.spikes);
    recorded.modelled_spikes += cut_traffic(network, one_frame, one_frame.present);
  }
  if (recorded.span_ms == 0) refuse("{}: no step was recorded after the warm-up", file.string());
  for (double& cost : work.costs) cost *= 1000 / recorded.span_ms;
  for (double& spikes : work.spikes) spikes *= 1000 / recorded.span_ms;
  return recorded;
}

// A whole tile's cost is shared among its parts by their neurons.
std::vector<double> costs_of_tiles(const Network& network, const Network& recorded,
                                   std::span<const double> costs) {
  std::vector<double> of_wholes(network.whole_tiles().size()), shared(network.tiles().size());
  for (uint32_t tile = 0; tile < costs.size(); ++tile)
    of_wholes[recorded.tiles().origin(tile).whole] += costs[tile];
  for (uint32_t tile = 0; tile < shared.size(); ++tile)
    shared[tile] = of_wholes[network.tiles().origin(tile).whole] * network.tiles()[tile].size /
                   network.whole_of(tile).size;
  return shared;
}

Json plan_for(uint32_t ranks, const Network& network, Workload work) {
  work.slowness.assign(ranks, 1);
  work.present = whole_areas(network, ranks);
  const double ideal = ideal_time(work);
  Json plans = {{"ranks", ranks},
                {"tiles", network.tiles().size()},
                {"efficiency_limit", ideal > 0 ? ideal / std::max(ideal, std::ranges::max(work.costs)) : 1}};
  const auto add = [&](const std::string& name, const auto& place) {
    const Stopwatch watch;
    const Placement placement = place();
    const double planning_s = watch.elapsed();
    plans["placements"][name] = {{"efficiency", assess(work, placement).efficiency_after},
                                 {"cut_spikes_per_s", cut_traffic(network, work, placement)},
                                 {"planning_s", planning_s}};
  };
  add("whole-areas", [&] { return whole_areas(network, ranks); });
  for (const PlacementKind kind : {PlacementKind::area, PlacementKind::round_robin})
    add(name_of(kind), [&] { return first_placement(network, kind, ranks); });
  for (const Strategy strategy : {Strategy::knapsack, Strategy::sfc, Strategy::graph})
    add(name_of(strategy), [&] { return propose(strategy, network, work); });
  return plans;
}

void print_table(const Json& json) {
  fmt::print("Modelled, not run: {} tiles, with the costs and spikes of {:g} ms of a recorded run.\n",
             json["tiles"].get<uint64_t>(), json["recorded_ms"].get<double>());
  if (const Json& ratio = json["modelled_over_recorded_traffic"]; ratio.is_number())
    fmt::print("On that run's own ranks, the model gives {:.3f} times the recorded traffic.\n",
               ratio.get<double>());
  fmt::print("\n{:>6}{:>8}  {:<12}{:>11}{:>8}{:>20}{:>15}\n", "Ranks", "Tiles", "Placement", "Efficiency",
             "Limit", "Cut (spikes/s)", "Planning (s)");
  for (const Json& plans : json["plans"]) {
    for (const auto& [name, plan] : plans["placements"].items()) {
      fmt::print("{:>6}{:>8}  {:<12}{:>11.3f}{:>8.3f}{:>20}{:>15.3f}\n", plans["ranks"].get<uint32_t>(),
                 plans["tiles"].get<uint32_t>(), name, plan["efficiency"].get<double>(),
                 plans["efficiency_limit"].get<double>(),
                 format_count(plan["cut_spikes_per_s"].get<uint64_t>()), plan["planning_s"].get<double>());
    }
  }
}

}  // namespace

int plan_command(Words words) {
  std::filesystem::path folder;
  ModelOptions model;
  std::vector<uint32_t> rank_counts = {8, 32, 128, 512, 1024};
  std::optional<uint32_t> largest_tile;
  bool as_json = false;
  const auto take_ranks = [&](Text text) {
    rank_counts.clear();
    for (size_t at = 0, end = 0; at <= text.size(); at = end + 1) {
      end = std::min(text.find(',', at), text.size());
      rank_counts.push_back(whole_number_from(text.substr(at, end - at), 1, kMostRanks));
    }
  };
  const Usage usage{
      "spikehelm plan",
      "Models each balancing strategy on other numbers of ranks, from a finished run's costs and spikes.",
      {text_option("DIR", "", "A run folder", folder),
       {"--ranks", "R,R...", "The numbers of ranks (default 8,32,128,512,1024)", take_ranks},
       text_option("--model", "FILE", "The run's model, unless it was a built-in one", model.model),
       data_option(model),
       largest_tile_option(largest_tile),
       json_flag(as_json)}};
  if (!parse_arguments(usage, words)) return kExitDone;

  const results::StoredRun run = results::open_run(folder);
  if (!run.report) refuse("{}: this run has not finished", folder.string());
  const results::StoredReport& report = *run.report;
  const bool named = !model.model.empty();
  model = {named ? model.model : report.model, report.scale, report.indegree_scale, model.data};
  if (!report.state.empty()) model.state = report.state;
  model.thalamus = report.thalamus && !named;
  model.plastic = report.plastic && !named;
  const auto load = [&] {
    try {
      return load_model(model);
    } catch (const InputError& error) {
      if (named || model.data) throw;
      refuse("{}: its model cannot be loaded without --model or --data: {}", folder.string(), error.what());
    }
  };
  const std::filesystem::path file = run.folder / kRecordingFile;
  RecordingReader reader(file);
  const Network network = network_of(file, reader.run(), load(), report.seed);
  const Recorded recorded = read_costs(file, reader, network, network.to_ms(report.warmup));

  Json json = {{"format", 1},
               {"modelled", true},
               {"tiles", network.tiles().size()},
               {"recorded_ms", recorded.span_ms},
               {"modelled_over_recorded_traffic",
                recorded.sent_spikes > 0 ? Json(recorded.modelled_spikes / recorded.sent_spikes) : Json()}};
  for (const uint32_t ranks : rank_counts) {
    const Network planned(network.model(), report.seed, network.kernels(),
                          largest_tile.value_or(largest_tile_for(network.model(), ranks)));
    Workload work = recorded.work;
    work.costs = costs_of_tiles(planned, network, work.costs);
    work.bytes.resize(work.costs.size());
    json["plans"].push_back(plan_for(ranks, planned, std::move(work)));
  }
  as_json ? fmt::print("{}\n", json.dump(2)) : print_table(json);
  return kExitDone;
}

}  // namespace spikehelm::cli

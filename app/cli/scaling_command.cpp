// `spikehelm scaling`: how fast a recorded run's model would go on a big machine.
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/machine_options.h"
#include "engine/teaching/machine/scaling.h"
#include "engine/teaching/machine/spread.h"

namespace spikehelm::cli {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const std::vector<ScalingPoint>& points) {
  Json list;
  for (const ScalingPoint& point : points) {
    list.push_back({{"nodes", point.nodes},
                    {"used_nodes", point.used_nodes},
                    {"compute_s", point.compute_s},
                    {"exchange_s", point.exchange_s},
                    {"serial_s", point.serial_s},
                    {"total_s", point.seconds()},
                    {"speedup", point.speedup},
                    {"efficiency", point.speedup / point.nodes},
                    {"speedup_without_serial", point.speedup_without_serial},
                    {"amdahl_bound", point.amdahl}});
  }
  return list;
}

void print_points(const char* title, const std::vector<ScalingPoint>& points) {
  fmt::print("\n{}\n{:>6}{:>7}{:>11}{:>11}{:>11}{:>10}{:>9}{:>12}{:>17}\n", title, "Nodes", "Used",
             "Compute s", "Exchange s", "Serial s", "Speed-up", "Amdahl", "Efficiency", "With no serial");
  for (const ScalingPoint& p : points) {
    fmt::print("{:>6}{:>7}{:>11.4f}{:>11.4f}{:>11.4f}{:>10.2f}{:>9.2f}{:>11.1f}%{:>16.1f}%\n", p.nodes,
               p.used_nodes, p.compute_s, p.exchange_s, p.serial_s, p.speedup, p.amdahl,
               100 * p.speedup / p.nodes, 100 * p.speedup_without_serial / p.nodes);
  }
}

}  // namespace

int scaling_command(Words words) {
  std::filesystem::path folder;
  ScalingOptions options;
  LinkOptions links;
  bool as_json = false;
  Usage usage{"spikehelm scaling",
              "Models strong and weak scaling from a run's costs and spikes, beside Amdahl's bound.",
              {text_option("DIR", "", "A run folder", folder),
               enum_option<Topology>("--topology", "NAME", "The network", options.topology, options.topology),
               enum_option<Switching>("--switching", "S", "How a switch forwards", options.switching,
                                      options.switching),
               whole_option("--nodes", "N", "Models the powers of two up to N (default 4096)",
                            options.most_nodes, 1, kMostNodes)}};
  links.add_to(usage.options);
  usage.options.push_back(json_flag(as_json));
  if (!parse_arguments(usage, words)) return kExitDone;

  const RecordedProfile recorded = profile_of(folder);
  const RunProfile& profile = recorded.profile;
  links.ping_pong = recorded.ping_pong;
  options.costs = links.costs();
  Scaling scaling;
  try {
    scaling = predict_scaling(profile, options);
  } catch (const InputError& error) {
    refuse("{}: {}", folder.string(), error.what());
  }
  const std::optional<double> traffic_ratio = modelled_over_recorded(profile);

  if (as_json) {
    Json json = {{"format", 1},
                 {"modelled", true},
                 {"topology", name_of(options.topology)},
                 {"switching", name_of(options.switching)},
                 {"recorded_ms", profile.model_ms},
                 {"recorded_ranks", profile.run.ranks},
                 {"recorded_total_s", profile.wall_s / profile.model_s()},
                 {"modelled_over_recorded_traffic", traffic_ratio ? Json(*traffic_ratio) : Json()},
                 {"tiles", profile.tile_s.size()},
                 {"serial_fraction", scaling.serial_fraction}};
    json.update(links.to_json());
    json["strong"] = to_json(scaling.strong);
    json["weak"] = to_json(scaling.weak);
    fmt::print("{}\n", json.dump(2));
    return kExitDone;
  }
  fmt::print("Modelled, not run: {} with {} switching, from {:g} ms of a recorded run of {} tiles.\n{}\n",
             name_of(options.topology), name_of(options.switching), profile.model_ms,
             format_count(profile.tile_s.size()), links.sentence());
  fmt::print("A node is one core. Times are for one model second; the run itself took {:.3g} s.\n",
             profile.wall_s / profile.model_s());
  fmt::print("Rank 0's writing of frames is serial, and {:.2f}% of the work.\n",
             100 * scaling.serial_fraction);
  if (traffic_ratio)
    fmt::print("On that run's own ranks, the model gives {:.3f} times the recorded traffic.\n",
               *traffic_ratio);
  print_points("Strong scaling: the same model on more nodes", scaling.strong);
  print_points("Weak scaling: N times the neurons on N nodes", scaling.weak);
  return kExitDone;
}

}  // namespace spikehelm::cli

// `spikehelm collective`, `crossover` and `ping-pong`: the laboratory with no simulation.
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/launcher.h"
#include "engine/comm/host.h"
#include "engine/teaching/laboratory/laboratory.h"

namespace spikehelm::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Job {
  std::string command;
  uint32_t default_ranks;
  std::optional<uint32_t> ranks;
  bool as_json = false;

  std::vector<Option> with_options(std::vector<Option> options) {
    options.push_back(
        whole_option("--ranks", "R", fmt::format("MPI ranks (default {})", default_ranks), ranks, 1, 1024));
    options.push_back(json_flag(as_json));
    return options;
  }
};

// Starts the ranks unless this is one of them. `experiment` runs on all, and `print` on rank 0.
int on_ranks(const Job& job, Words words, const std::function<Json(Laboratory&)>& experiment,
             void (*print)(const Json&)) {
  if (!inside_mpi_job()) {
    if (const uint32_t ranks = job.ranks.value_or(job.default_ranks); ranks > 1)
      return launch_ranks(ranks, job.command, words);
    prepare_lone_rank();
  }
  const MpiSession session;
  Communicator world;
  try {
    if (job.ranks && *job.ranks != world.size())
      refuse("--ranks is {}, but this MPI job has {}", *job.ranks, world.size());
    const Communicator host = world.on_this_host();
    world.set_patience(host.size() > count_cores(host) ? Patience::shared_core() : Patience::own_core());
    Laboratory laboratory(world, host);
    Json json = {{"format", 1}};
    json.update(experiment(laboratory));
    if (world.is_root()) job.as_json ? fmt::print("{}\n", json.dump(2)) : print(json);
    return kExitDone;
  } catch (const InputError& error) {
    return world.is_root() ? report_error(error) : kExitBadInput;
  } catch (const std::exception& error) {
    world.abort(report_error(error));
  }
}

double microseconds(const Json& seconds) { return 1e6 * seconds.get<double>(); }

void print_link(const Json& json) {
  if (json.value("crossover_bytes", Json()).is_number()) {
    fmt::print(
        "Fitted to a ping-pong: {:.2f} µs + size / {:.2f} GB/s. The two terms are equal at {} bytes.\n",
        microseconds(json["latency_s"]), json["bandwidth_bytes_per_s"].get<double>() / 1e9,
        format_count(json["crossover_bytes"].get<uint64_t>()));
  }
  if (json.contains("note")) fmt::print("Note: {}.\n", json["note"].get<std::string>());
}

void print_rounds(const Json& run) {
  uint32_t round = 0, on_line = 0;
  for (const Json& message : run["message_list"]) {
    if (message["round"] != round) {
      fmt::print("\nRound {:<4}", round = message["round"]);
      on_line = 0;
    }
    if (on_line++ == 6) {
      fmt::print("\n{:10}", "");
      on_line = 1;
    }
    fmt::print("{:<17}", fmt::format("{}>{} ({} B)", message["sender"].get<int>(),
                                     message["receiver"].get<int>(), message["bytes"].get<uint64_t>()));
  }
  if (round > 0) fmt::print("\n");
}

void print_collectives(const Json& json) {
  const Json runs = json.value("algorithms", Json::array({json}));
  const Json& first = runs[0];
  fmt::print("{} on {} rank{}, with blocks of {} bytes\n", first["collective"].get<std::string>(),
             first["ranks"].get<int>(), first["ranks"] == 1 ? "" : "s", first["bytes"].get<uint64_t>());
  if (runs.size() == 1) print_rounds(first);
  fmt::print("\n{:<19}{:>7}{:>10}{:>13}{:>13}{:>13}{:>13}  {}\n", "Algorithm", "Rounds", "Messages", "Bytes",
             "Measured µs", "Modelled µs", "Library µs", "Equals MPI's result");
  for (const Json& run : runs) {
    fmt::print("{:<19}{:>7}{:>10}{:>13}{:>13.1f}{:>13.1f}{:>13.1f}  {}", run["algorithm"].get<std::string>(),
               run["rounds"].get<int>(), run["messages"].get<int>(), format_count(run["total_bytes"]),
               microseconds(run["measured_s"]), microseconds(run["predicted_s"]), microseconds(run["mpi_s"]),
               run["matches_mpi"].get<bool>() ? "yes" : "no");
    fmt::print("{}\n", run.contains("operator") ? " (" + run["first_element"]["schedule"].dump() + ")" : "");
  }
  fmt::print("\n");
  if (first.contains("operator")) {
    fmt::print(
        "In brackets: the {} of the numbers 1 to {}. MPI gives {}, and going from left to right gives {}.\n",
        first["operator"] == "subtract" ? "difference" : first["operator"].get<std::string>(),
        first["ranks"].get<int>(), first["first_element"]["mpi"].dump(),
        first["first_element"]["in_order"].dump());
  }
  print_link(first);
}

void print_ping_pong(const Json& json) {
  const LinkModel link{json["latency_s"], json["bandwidth_bytes_per_s"].is_number()
                                              ? 1 / json["bandwidth_bytes_per_s"].get<double>()
                                              : 0};
  fmt::print("{:>10}{:>14}{:>12}\n", "Bytes", "Measured µs", "Fitted µs");
  for (const Json& sample : json["samples"]) {
    fmt::print("{:>10}{:>14.2f}{:>12.2f}\n", format_count(sample["bytes"]), microseconds(sample["one_way_s"]),
               1e6 * link.seconds(sample["bytes"]));
  }
  fmt::print("\n");
  print_link(json);
}

void print_sweep(const Json& sweep, const std::string& title, const char* unit) {
  if (sweep["at"].empty()) return;
  fmt::print("\n{}, in µs\n{:>10}", title, unit);
  const auto width = [](const std::string& name) { return std::max<size_t>(name.size(), 9) + 2; };
  for (const auto& [name, seconds] : sweep["seconds"].items()) fmt::print("{:>{}}", name, width(name));
  for (size_t i = 0; i < sweep["at"].size(); ++i) {
    fmt::print("\n{:>10}", format_count(sweep["at"][i].get<uint64_t>()));
    for (const auto& [name, seconds] : sweep["seconds"].items())
      fmt::print("{:>{}.1f}", microseconds(seconds[i]), width(name));
  }
  fmt::print("\n{}", sweep["crossovers"].empty() ? "The quickest algorithm stays the same.\n" : "");
  for (const Json& each : sweep["crossovers"]) {
    fmt::print("At {} {}, {} overtakes {}.\n", format_count(each["at"].get<uint64_t>()), unit,
               each["to"].get<std::string>(), each["from"].get<std::string>());
  }
}

void print_crossovers(const Json& json) {
  print_link(json);
  std::array kinds = {"measured", "modelled"};
  if (json["oversubscribed"].get<bool>()) {
    std::ranges::reverse(kinds);
    fmt::print("The model therefore comes first. It gives each rank a core and a link of its own.\n");
  }
  const std::string name = json["collective"];
  for (const char* kind : kinds) {
    print_sweep(json["by_bytes"][kind],
                fmt::format("{} on {} ranks, {}", name, json["ranks"].get<int>(), kind), "bytes");
    print_sweep(json["by_ranks"][kind], fmt::format("{} of {}, {}", name, format_bytes(json["bytes"]), kind),
                "ranks");
  }
}

Option bytes_option(CollectiveSpec& spec) {
  return whole_option("--bytes", "B", "The size of one block (default 1024)", spec.bytes, 1, kMostBlockBytes);
}

Option segments_option(CollectiveSpec& spec) {
  return whole_option("--segments", "S", fmt::format("Of a pipelined broadcast (default {})", spec.segments),
                      spec.segments, 1, kMostSegments);
}

}  // namespace

int crossover_command(Words words) {
  Job job{"crossover", 4};
  CollectiveSpec spec;
  const Usage usage{
      "spikehelm crossover",
      "Times all algorithms of a collective against the size, and against the ranks at one size.",
      job.with_options({enum_option<Collective>("NAME", "", "The collective", spec.collective),
                        bytes_option(spec), segments_option(spec)})};
  if (!parse_arguments(usage, words)) return kExitDone;
  const auto experiment = [&](Laboratory& laboratory) {
    Details details;
    laboratory.run_crossover(spec, details);
    return Json::parse(details.to_json());
  };
  return on_ranks(job, words, experiment, print_crossovers);
}

int collective_command(Words words) {
  Job job{"collective", 4};
  CollectiveSpec spec;
  std::optional<Algorithm> algorithm;
  const Usage usage{
      "spikehelm collective",
      "Runs a collective on real ranks, checks it against MPI's own, and reports its rounds.",
      job.with_options(
          {enum_option<Collective>("NAME", "", "The collective", spec.collective),
           enum_option<Algorithm>("--algorithm", "A", "Runs one instead of comparing all", algorithm),
           whole_option("--root", "R", "Default 0", spec.root, 0, 1 << 20), bytes_option(spec),
           enum_option<Operator>("--operator", "OP", "For a reduction", spec.op, spec.op),
           segments_option(spec)})};
  if (!parse_arguments(usage, words)) return kExitDone;
  spec.algorithm = algorithm.value_or(algorithms_for(spec.collective)[0]);
  if (!inside_mpi_job()) Laboratory::prepare(spec, job.ranks.value_or(job.default_ranks));

  const auto experiment = [&](Laboratory& laboratory) {
    Json runs;
    for (const Algorithm each : algorithm ? std::vector{*algorithm} : algorithms_for(spec.collective)) {
      spec.algorithm = each;
      Details details;
      laboratory.run_collective(spec, details);
      runs.push_back(Json::parse(details.to_json()));
    }
    return algorithm ? runs[0] : Json{{"algorithms", runs}};
  };
  return on_ranks(job, words, experiment, print_collectives);
}

int ping_pong_command(Words words) {
  Job job{"ping-pong", 2};
  const Usage usage{"spikehelm ping-pong",
                    "Times messages between the first rank and the last, and fits latency and bandwidth.",
                    job.with_options({})};
  if (!parse_arguments(usage, words)) return kExitDone;
  const auto experiment = [](Laboratory& laboratory) {
    Details details;
    laboratory.run_ping_pong(details);
    return Json::parse(details.to_json());
  };
  return on_ranks(job, words, experiment, print_ping_pong);
}

}  // namespace spikehelm::cli

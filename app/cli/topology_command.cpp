// `spikehelm topology`: a collective, or a run's spike traffic, on the network of an imagined machine.
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/machine_options.h"
#include "engine/teaching/machine/figures.h"
#include "engine/teaching/machine/patterns.h"

namespace spikehelm::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kLinksInText = 5, kLinksInJson = 32'768;

struct Choices {
  std::optional<Topology> topology;  // empty for all
  uint32_t nodes = 64;
  std::optional<Collective> collective;
  std::optional<Algorithm> algorithm;
  std::optional<uint64_t> bytes, root, listed_links;
  std::optional<std::filesystem::path> folder;
  std::optional<Mapped> mapped;
  LinkOptions links;
  bool as_json = false;
};

Usage usage_of(Choices& c) {
  std::vector<std::string> topologies(Names<Topology>::all.begin(), Names<Topology>::all.end());
  topologies.emplace_back("all");
  const auto take_topology = [&](Text name) {
    if (name != "all") c.topology = parse_name<Topology>(name);
  };
  Usage usage{
      "spikehelm topology",
      "Models a machine's network, and a collective or a run's spike traffic on it. Nothing is run.",
      {choice_option("NAME", "", "A topology, or all to compare them", topologies, "", take_topology),
       whole_option("--nodes", "N", "2 to 4096 (default 64)", c.nodes, 2, kMostNodes),
       enum_option<Collective>("--collective", "NAME", "The traffic", c.collective),
       enum_option<Algorithm>("--algorithm", "A", "For the collective", c.algorithm, Algorithm::linear),
       whole_option("--bytes", "B", "The size of one block (default 1024)", c.bytes, 1, kMostBlockBytes),
       whole_option("--root", "R", "Default 0", c.root, 0, kMostNodes - 1),
       text_option("--traffic", "DIR", "A run folder, whose spike traffic takes the place of a collective",
                   c.folder),
       enum_option<Mapped>("--map", "M",
                           "What the nodes get, the run's own ranks or its tiles dealt out anew", c.mapped,
                           Mapped::ranks),
       whole_option(
           "--links", "K",
           fmt::format("Lists the K busiest links (default {}, or {} in JSON)", kLinksInText, kLinksInJson),
           c.listed_links, 0, 1'000'000)}};
  c.links.add_to(usage.options);
  usage.options.push_back(json_flag(c.as_json));
  return usage;
}

Pattern pattern_of(Choices& c) {
  if (c.collective && c.folder) refuse("give --collective or --traffic, not both");
  if (!c.collective && (c.algorithm || c.bytes || c.root))
    refuse("{} needs --collective", c.algorithm ? "--algorithm" : c.bytes ? "--bytes" : "--root");
  if (!c.folder && c.mapped) refuse("--map needs --traffic");
  if (c.collective) {
    return CollectiveSpec{*c.collective, c.algorithm.value_or(algorithms_for(*c.collective)[0]),
                          static_cast<uint32_t>(c.root.value_or(0)),
                          c.bytes.value_or(CollectiveSpec().bytes)};
  }
  if (!c.folder) return {};
  RecordedProfile recorded = profile_of(*c.folder);
  c.links.ping_pong = recorded.ping_pong;
  return SpikeTraffic{std::make_shared<RunProfile>(std::move(recorded.profile)),
                      c.mapped.value_or(Mapped::ranks)};
}

void add_flow(Json& json, const Machine& machine, const Pattern& pattern, const Choices& c) {
  Flow flow(machine, c.links.costs());
  send_pattern(flow, pattern);
  const FlowTotals& totals = flow.totals();
  json.update({{"rounds", totals.rounds},
               {"messages", totals.messages},
               {"total_bytes", totals.bytes},
               {"mean_hops", totals.mean_hops()},
               {"busiest_link_bytes", totals.busiest_bytes}});
  for (const Switching switching : kSwitchings) {
    const std::string key = switching == Switching::cut_through ? "cut_through" : "store_and_forward";
    json[key + "_s"] = totals.timing(switching).seconds();
    json[key + "_bottleneck"] = name_of(totals.timing(switching).bottleneck());
  }
  const size_t usual = !c.topology ? 0 : c.as_json ? kLinksInJson : kLinksInText;
  Json& list = json["link_loads"] = Json::array();
  for (const LinkLoad& load : flow.busiest_links(c.listed_links.value_or(usual))) {
    list.push_back({{"a", vertex_name(load.link.a, c.nodes)},
                    {"b", vertex_name(load.link.b, c.nodes)},
                    {"a_to_b_bytes", load.forward_bytes},
                    {"b_to_a_bytes", load.backward_bytes}});
  }
}

Json study(Topology topology, const Pattern& pattern, const Choices& c) {
  const Machine machine(topology, c.nodes);
  const GraphFigures figures = measure_graph(machine);
  Json json = {{"topology", name_of(topology)},
               {"nodes", machine.nodes()},
               {"shape", machine.description()},
               {"routing", machine.routing()},
               {"switches", machine.switches()},
               {"links", machine.links().size()},
               {"diameter", figures.diameter},
               {"bisection_width", figures.bisection.width},
               {"bisection_at_least", figures.bisection.at_least},
               {"bisection_proven", figures.bisection.proven()}};
  if (pattern.index() > 0) add_flow(json, machine, pattern, c);
  return json;
}

std::string amount(const Json& value) {
  const double number = value;
  return number >= 1000 ? format_count(std::llround(number)) : fmt::format("{:.4g}", number);
}

void print_row(const Json& machine) {
  fmt::print("{:<10}{:>10}{:>10}{:>12}", machine["topology"].get<std::string>(), amount(machine["links"]),
             amount(machine["diameter"]),
             (machine["bisection_proven"] ? "" : "≤ ") + amount(machine["bisection_width"]));
  if (machine.contains("rounds")) {
    fmt::print("{:>19}", amount(machine["busiest_link_bytes"]));
    for (const std::string key : {"store_and_forward", "cut_through"}) {
      fmt::print("{:>16} ({})", amount(1e6 * machine[key + "_s"].get<double>()),
                 machine[key + "_bottleneck"].get<std::string>());
    }
  }
  fmt::print("\n");
}

void print_machines(const Json& machines, const std::string& mapping, const Choices& c) {
  const Json& first = machines[0];
  fmt::print("Modelled, not run: {}.\n",
             c.topology ? fmt::format("{}, {}; routing is {}", name_of(*c.topology),
                                      first["shape"].get<std::string>(), first["routing"].get<std::string>())
                        : format_count(c.nodes) + " nodes");
  if (!mapping.empty()) {
    fmt::print("{}\nRounds: {}. Messages: {}. Bytes: {}.\n{}\n", mapping, amount(first["rounds"]),
               amount(first["messages"]), amount(first["total_bytes"]), c.links.sentence());
  }
  fmt::print("\n{:<10}{:>10}{:>10}{:>12}", "Topology", "Links", "Diameter", "Bisection");
  if (!mapping.empty())
    fmt::print("{:>19}{:>23}{:>23}", "Busiest link (B)", "Store-and-forward µs", "Cut-through µs");
  fmt::print("\n");
  for (const Json& machine : machines) print_row(machine);
  fmt::print("\n");
  if (!mapping.empty()) fmt::print("In brackets: whether a path, a node or a link sets most of the time.\n");
  if (!c.topology && !Machine::exists(Topology::hypercube, c.nodes))
    fmt::print("There is no hypercube of {} nodes.\n", c.nodes);
  for (const Json& machine : machines) {
    const std::string name = machine["topology"];
    if (!machine["bisection_proven"]) {
      fmt::print("The {}'s bisection is the best cut found; no cut has fewer than {} links.\n", name,
                 amount(machine["bisection_at_least"]));
    }
    const Json loads = machine.value("link_loads", Json());
    if (!loads.empty()) fmt::print("\nThe {}'s busiest links, with the bytes there and back:\n", name);
    for (const Json& load : loads) {
      fmt::print("  {:<12}{:<12}{:>18}{:>18}\n", load["a"].get<std::string>(), load["b"].get<std::string>(),
                 amount(load["a_to_b_bytes"]), amount(load["b_to_a_bytes"]));
    }
  }
}

}  // namespace

int topology_command(Words words) {
  Choices c;
  if (!parse_arguments(usage_of(c), words)) return kExitDone;
  const Pattern pattern = pattern_of(c);
  std::string mapping;
  try {
    mapping = describe_mapping(pattern, c.nodes);
  } catch (const InputError& error) {
    if (!c.folder) throw;
    refuse("{}: {}", c.folder->string(), error.what());
  }

  Json machines;
  for (const Topology topology : kTopologies) {
    if (c.topology ? topology == *c.topology : Machine::exists(topology, c.nodes))
      machines.push_back(study(topology, pattern, c));
  }
  if (!c.as_json) {
    print_machines(machines, mapping, c);
    return kExitDone;
  }
  Json json = {{"format", 1}, {"modelled", true}};
  if (!mapping.empty()) {
    json["traffic"] = mapping;
    json.update(c.links.to_json());
  }
  json.update(c.topology ? machines[0] : Json{{"topologies", machines}});
  fmt::print("{}\n", json.dump(2));
  return kExitDone;
}

}  // namespace spikehelm::cli

#include "engine/simulation/run_info.h"

#include <unistd.h>

#include <climits>
#include <set>

#include "engine/model/counts.h"
#include "engine/model/parameter_lists.h"
#include "engine/model/parameters.h"
#include "engine/model/poisson_rate.h"
#include "engine/model/synapse_list.h"
#include "engine/network/space.h"
#include "engine/network/tile_probes.h"
#include "engine/simulation/monitor.h"

namespace spikehelm {
namespace {

// All ranks' texts in order of rank, on rank 0.
std::vector<std::string> gather_texts(const std::vector<std::string>& own, const Communicator& world) {
  std::string joined;
  for (const std::string& text : own) joined.append(text.c_str()).push_back('\0');
  const std::vector<char> all = world.gather<char>(joined);
  std::vector<std::string> texts;
  for (size_t at = 0; at < all.size(); at += texts.back().size() + 1) texts.emplace_back(&all[at]);
  return texts;
}

double median(const NeuronValue& value) {
  if (const auto* drawn = std::get_if<Distribution>(&value)) return quantile(*drawn, 0.5);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  std::vector<double> list = std::get<std::vector<double>>(value);
  const auto middle = list.begin() + std::ssize(list) / 2;
  std::ranges::nth_element(list, middle);
  return list.empty() ? 0 : *middle;
}

void describe_parameters(const Population& population, uint32_t p, RunInfo& run) {
  for (const dynamics::Parameter& each : population.neuron->parameters) {
    if (each.role == dynamics::Role::ignored || !has_single_value(population, each)) continue;
    const NeuronValue value = value_of(population, each);
    run.parameters.push_back({p, std::string(each.name), std::string(each.unit), each.allowed.low,
                              each.allowed.high, median(value), !std::holds_alternative<double>(value),
                              is_state(*population.neuron, each.name)});
  }
  for (const PoissonDrive& drive : population.poisson) run.populations[p].drive_hz += rate_range(drive).high;
}

void describe_variables(const Network& network, uint32_t p, RunInfo& run) {
  const Population& population = network.model().populations[p];
  const std::vector<StateVariable> variables = probed_variables(network, p);
  const bool has_parts =
      std::ranges::any_of(variables, [](const StateVariable& each) { return each.channel.has_value(); });
  for (const StateVariable& each : variables) {
    const std::string unit(each.schema->unit);
    run.variables.push_back({p, each.name, unit});
    const bool is_sum = each.of_channels && !each.channel && has_parts;
    if (!is_sum && !is_derived(each) && population.neuron->find(each.name) == nullptr)
      run.parameters.push_back(
          {p, each.name, unit, each.schema->allowed.low, each.schema->allowed.high, 0, false, true});
  }
}

// A list's summary has only the magnitudes, so it counts as inhibitory if it has no other weights.
double mean_weight(const Projection& projection, const Space::Expected* spatial) {
  if (spatial != nullptr && projection.spatial->weight) return spatial->mean_weight;
  if (projection.rule == Rule::from_file) {
    const ListSummary& list = projection.listed->summary();
    const double mean = list.total_magnitude / std::max(static_cast<double>(list.count), 1.0);
    return list.most_excitation > 0 ? mean : -mean;
  }
  const auto* drawn = std::get_if<Distribution>(&projection.weight);
  return projection.weight_scale *
         (drawn != nullptr ? Quantiles(*drawn).mean_between(0, 1) : std::get<double>(projection.weight));
}

}  // namespace

RunInfo describe_run(const Network& network, const Config& config, const Plan& plan, uint32_t threads,
                     uint32_t ranks) {
  const Model& model = network.model();
  RunInfo run{model.name,
              model.description,
              "",
              network.seed(),
              ranks,
              threads,
              neuron_count(model),
              expected_synapses(network),
              model.dt_ms,
              network.to_ms(steps_per_bin(model)),
              config.duration_ms ? network.to_ms(last_step(config, model)) : 0};
  run.window_steps = network.window();
  run.counts_steps = true;
  run.ranks_per_block = TrafficMatrix(ranks).ranks_per_block();
  run.notes = model.notes;
  run.arguments = config.arguments;
  std::ranges::copy(placement_notes(network, config.placement, plan.placement, ranks),
                    std::back_inserter(run.notes));
  if (const std::string note = note_on_stored_projections(model);
      plan.level == MemoryLevel::procedural && !note.empty())
    run.notes.push_back(note);
  for (const std::string& name : network.areas()) {
    AreaInfo& area = run.areas.emplace_back(AreaInfo{name});
    const auto position = std::ranges::find(model.positions, name, &AreaPosition::area);
    if (position != model.positions.end())
      area = {name, 0, true, position->mm[0], position->mm[1], position->mm[2]};
  }
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    const Population& population = model.populations[p];
    const uint32_t stride = raster_stride(model, p);
    run.populations.push_back({population.name, network.population(p).area, population.size, stride,
                               name_of(population.neuron), std::string(population.neuron->weight_unit)});
    describe_parameters(population, p, run);
    describe_variables(network, p, run);
    for (uint32_t neuron = 0; neuron < population.node_ids.size(); neuron += stride) {
      if (population.node_ids[neuron] != neuron)
        run.raster_ids.push_back({p, neuron, population.node_ids[neuron]});
    }
    run.areas[network.population(p).area].neurons += population.size;
  }
  for (uint32_t tile = 0; tile < network.tiles().size(); ++tile) {
    run.tiles.push_back({network.tiles()[tile].population, network.tiles()[tile].size});
  }
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> between;
  for (uint32_t p = 0; p < model.projections.size(); ++p) {
    const Projection& projection = model.projections[p];
    const std::pair areas(network.population(projection.source).area,
                          network.population(projection.target).area);
    const uint64_t synapses = expected_synapses(network, p);
    run.projections.push_back(
        {projection.source, projection.target, synapses, mean_weight(projection, network.space().expected(p)),
         projection.synapse == dynamics::default_synapse_model() ? "" : std::string(projection.synapse->name),
         projection.synapse->learns});
    if (areas.first != areas.second) between[areas] += synapses;
  }
  for (const auto& [areas, synapses] : between) run.pathways.push_back({areas.first, areas.second, synapses});
  SheetCounter(network).describe(run);
  return run;
}

void describe_nodes(const Communicator& world, const Communicator& host, uint32_t cores, RunInfo& run) {
  struct Place {
    uint32_t first_rank, ranks, cores;
  };
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  const std::vector<std::string> names = gather_texts({name.data()}, world);
  const Place own{host.all_gather_one(world.rank())[0], host.size(), cores};
  for (const Place& place : world.gather<Place>({&own, 1})) {
    const size_t rank = run.node_of_rank.size();
    if (place.first_rank == rank) run.nodes.push_back({names[rank], place.ranks, place.cores});
    run.node_of_rank.push_back(place.first_rank == rank ? run.nodes.size() - 1
                                                        : run.node_of_rank[place.first_rank]);
  }
}

void describe_backends(const Backend& backend, const std::vector<std::string>& notes,
                       const Communicator& world, Summary& summary) {
  summary.backends = gather_texts({backend.name()}, world);
  summary.devices = gather_texts({backend.device_name()}, world);
  summary.run.backend = backend.name();
  summary.run.device = backend.device_name();
  std::set<std::string> seen;
  for (const std::string& note : gather_texts(notes, world)) {
    if (seen.insert(note).second) summary.run.notes.push_back(note);
  }
  std::map<std::string, uint32_t> counts;
  for (const std::string& name : summary.backends) ++counts[name];
  if (counts.size() < 2) return;
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts) parts.push_back(fmt::format("{} on {}", count, name));
  summary.run.backend = "mixed";
  summary.run.notes.push_back("the ranks use different back ends: " + join(parts));
}

}  // namespace spikehelm

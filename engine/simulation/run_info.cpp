#include "engine/simulation/run_info.h"

#include <set>

#include "engine/model/counts.h"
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
              synapse_count(model),
              model.dt_ms,
              network.to_ms(steps_per_bin(model)),
              config.duration_ms ? network.to_ms(last_step(config, model)) : 0};
  run.window_steps = network.window();
  run.counts_steps = true;
  run.ranks_per_block = TrafficMatrix(ranks).ranks_per_block();
  run.notes = model.notes;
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
  for (const Projection& projection : model.projections) {
    const std::pair areas(network.population(projection.source).area,
                          network.population(projection.target).area);
    const uint64_t synapses = synapse_count(model, projection);
    run.projections.push_back({projection.source, projection.target, synapses});
    if (areas.first != areas.second) between[areas] += synapses;
  }
  for (const auto& [areas, synapses] : between) run.pathways.push_back({areas.first, areas.second, synapses});
  return run;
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

#include <cmath>

#include "engine/formats/toml/keys.h"
#include "engine/formats/toml/sections.h"
#include "engine/formats/toml/space.h"
#include "engine/model/checks.h"
#include "engine/model/counts.h"

namespace spikehelm {
namespace {

uint64_t scaled(const TomlValue& given, double factor, uint64_t limit) {
  const double count = std::round(given.number() * factor);
  if (count > static_cast<double>(limit)) {
    given.refuse("scaled, {} is {:g}, and the limit is {}", in_quotes(given.key), count, format_count(limit));
  }
  return static_cast<uint64_t>(count);
}

void scale_population(Population& population, const TomlValue& section, double scale) {
  const auto stop = [&](const TomlValue& value, std::string_view cause) {
    value.refuse("--scale cannot change the size of {}: {}", in_quotes(population.name), cause);
  };
  if (!population.simulated()) stop(section, "its spikes are listed by neuron");
  for (const char* key : {"node_ids", "node_population"}) {
    if (const TomlValue* found = section.find(key)) stop(*found, "its neurons are named as nodes");
  }
  for (const auto& [key, value] : population.params) {
    if (!std::holds_alternative<std::vector<double>>(value)) continue;
    const std::string_view list = population.neuron->find(key)->list, name = list.empty() ? key : list;
    stop(section.require("params").require(name), fmt::format("{} lists one value for each neuron", name));
  }
  for (const TomlValue& current : section.tables("current")) {
    if (const TomlValue* neurons = current.find("neurons")) stop(*neurons, "a current lists its neurons");
  }
  if (population.sheet && population.sheet->kind == Sheet::Kind::free)
    stop(section.require("positions"), "its positions are listed by neuron");
  if (population.sheet && population.sheet->kind == Sheet::Kind::grid) {
    scale_grid(population, section, scale);
  } else {
    population.size = scaled(section.require("size"), scale, limits::kNeurons);
  }
  if (!population.recorded_neurons.empty() && population.recorded_neurons.back() >= population.size) {
    stop(section.require("record_V_m"),
         fmt::format("the recorded neuron {} would be gone", population.recorded_neurons.back()));
  }
}

// `source_scale` is the factor by which the source has grown.
void scale_projection(Projection& projection, const TomlValue& section, const Model& model,
                      const ModelOptions& options, double source_scale) {
  if (projection.rule == Rule::from_file) {
    section.require("file").refuse("{} cannot change synapses that a file lists",
                                   options.scale != 1 ? "--scale" : "--indegree-scale");
  }
  if (has_count(projection.rule)) {
    const double factor =
        options.indegree_scale * (projection.rule == Rule::fixed_total_number ? options.scale : 1);
    projection.count = scaled(section.require(key_of(projection.rule)), factor, limits::kSynapses);
  }
  if (projection.rule != Rule::pairwise_bernoulli) return;
  if (projection.spatial && projection.spatial->probability) {
    scale_probability_function(projection, section, model, options.indegree_scale / source_scale);
  } else if (within(projection.probability, {0, 1})) {
    projection.probability *= options.indegree_scale / source_scale;
    if (projection.probability > 1 + 1e-12) {
      section.require("p").refuse("the in-degree would need p = {:g} at this scale; lower --indegree-scale",
                                  projection.probability);
    }
    projection.probability = std::min(projection.probability, 1.0);
  }
}

}  // namespace

void scale_model(Model& model, const TomlValue& root, const ModelOptions& options) {
  if (options.scale == 1 && options.indegree_scale == 1) return;
  const Checker check(options.model);
  check.number("--scale", options.scale, {limits::kSmallestScale, limits::kLargestScale});
  check.number("--indegree-scale", options.indegree_scale, {limits::kSmallestScale, limits::kLargestScale});

  const auto populations = root.tables("population"), projections = root.tables("projection");
  std::vector<bool> emptied(populations.size());
  std::vector<double> growth(populations.size(), options.scale);  // a grid cannot take every size
  for (size_t i = 0; i < populations.size() && options.scale != 1; ++i) {
    Population& population = model.populations[i];
    const double before = population.size;
    scale_population(population, populations[i], options.scale);
    emptied[i] = before > 0 && population.size == 0;
    if (population.sheet && population.sheet->kind == Sheet::Kind::grid) growth[i] = population.size / before;
  }
  if (const auto count = std::count(emptied.begin(), emptied.end(), true); count > 0) {
    if (neuron_count(model) == 0) check.refuse("--scale {} leaves no neuron", options.scale);
    model.notes.push_back(fmt::format("--scale {} leaves {} of the {} populations empty and unconnected",
                                      options.scale, count, populations.size()));
  }
  size_t unscaled = 0;
  for (size_t i = 0; i < projections.size(); ++i) {
    Projection& projection = model.projections[i];
    scale_projection(projection, projections[i], model, options, growth[projection.source]);
    if (emptied[projection.source] || emptied[projection.target]) projection.count = 0;
    if (projection.rule == Rule::all_to_all || projection.rule == Rule::one_to_one) ++unscaled;
  }
  if (unscaled > 0) {
    model.notes.push_back(fmt::format(
        "the in-degrees of {} all_to_all or one_to_one projections follow from the sizes alone", unscaled));
  }
  if (options.indegree_scale != 1)
    model.notes.emplace_back("--indegree-scale leaves a model file's weights and input as they are");
}

}  // namespace spikehelm

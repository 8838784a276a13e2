#include "engine/formats/sonata/sonata_model.h"

#include "engine/formats/sonata/node_sets.h"
#include "engine/model/checks.h"

namespace spikehelm {
namespace {

using sonata::Config;
using sonata::Reading;

// Configurations are nearly all called config.json, so the folder says more.
std::string model_name(const std::filesystem::path& config) try {
  std::string name = std::filesystem::absolute(config).lexically_normal().parent_path().filename();
  Checker("").name(name);
  return name;
} catch (const InputError&) {
  return "sonata";
}

// The first of `keys` in the first `run` that has any. The others are noted as ignored.
std::optional<JsonValue> run_setting(const Config& config, std::initializer_list<const char*> keys) {
  std::optional<JsonValue> setting;
  for (const JsonValue& run : config.all("run")) {
    for (const char* key : keys) {
      const auto value = run.find(key);
      if (value && setting && *value != *setting) config.ignore(*value);
      if (!setting) setting = value;
    }
  }
  return setting;
}

void read_run(Reading& reading) {
  const Config& config = reading.config;
  for (const JsonValue& run : config.all("run"))
    config.check_keys(run, {"dt", "tstart", "tstop", "duration", "n_runs"});
  if (const auto dt = run_setting(config, {"dt"})) {
    reading.model.dt_ms = config.number(*dt, {limits::kShortestStepMs, limits::kLongestStepMs});
  } else {
    reading.notes.add(fmt::format("there is no run.dt, so the step is {} ms", reading.model.dt_ms));
  }
  if (const auto start = run_setting(config, {"tstart"}); start && config.number(*start, kAnySign) != 0)
    start->refuse("only a start at 0 is supported; --warmup leaves the first part out of the rates");
  if (const auto runs = run_setting(config, {"n_runs"}); runs && config.number(*runs, kAnySign) != 1)
    runs->refuse("only one run is supported; give the whole length as tstop");
  if (const auto stop = run_setting(config, {"duration", "tstop"})) {
    reading.model.duration_ms = config.number(*stop, {0, limits::kDurationMs});
  } else {
    reading.notes.add("there is no run.tstop, so --duration or its default applies");
  }
}

// For a key of other simulators that would change the spikes.
void refuse_unless_empty(const JsonValue& object, const char* key) {
  const auto value = object.find(key);
  if (!value || value->is_null() || (value->is_object() ? value->keys().empty() : value->items().empty()))
    return;
  value->refuse("this is not supported, and the network would not be the same without it");
}

void check_sections(Reading& reading) {
  const Config& config = reading.config;
  for (const JsonValue& part : config.parts()) refuse_unless_empty(part, "connection_overrides");
  for (const JsonValue& networks : config.all("networks")) {
    refuse_unless_empty(networks, "gap_juncs");
    config.check_keys(networks, {"nodes", "edges"});
  }
  for (const JsonValue& components : config.all("components")) {
    config.check_keys(components, {"point_neuron_models_dir", "synaptic_models_dir"});
  }
  for (const JsonValue& conditions : config.all("conditions"))
    refuse_unless_empty(conditions, "modifications");
  for (const auto& condition : config.section("conditions")) config.ignore(condition.second);

  if (config.is_disputed("run", "dt") || config.is_disputed("networks") || config.is_disputed("inputs") ||
      config.is_disputed("node_sets") || config.is_disputed("node_sets_file") ||
      config.is_disputed("components", "point_neuron_models_dir") ||
      config.is_disputed("components", "synaptic_models_dir")) {
    reading.add_correction("Where the files of a configuration disagree, the same one now wins as in BMTK.");
  }
}

}  // namespace

Model read_sonata_model(const ModelOptions& options, MemoryBudget& budget) {
  if (options.scale != 1 || options.indegree_scale != 1) {
    refuse("{}: {} must be 1, since a SONATA network lists each neuron and synapse", options.model,
           options.scale != 1 ? "--scale" : "--indegree-scale");
  }
  const auto shared = std::make_shared<Reading>(options.model, budget);
  Reading& reading = *shared;
  reading.model.name = model_name(options.model);
  reading.model.description = "A SONATA network of point neurons.";
  check_sections(reading);
  read_run(reading);
  sonata::read_nodes(reading);
  sonata::NodeSets sets(reading);
  sonata::read_inputs(reading, sets);
  sonata::read_reports(reading, sets);
  // Edges come last, since they take longest and other faults should show at once.
  std::vector<Projection> projections = sonata::read_edges(reading);
  for (sonata::Nodes& nodes : reading.nodes) {
    nodes.elements->note_unused(reading.notes);
    nodes.elements.reset();
  }
  Model model = std::move(reading.model);
  model.projections = std::move(projections);
  sonata::drop_unused_tau_minus(model, reading.notes);
  model.notes = reading.notes.lines();
  try {
    validate(model);
  } catch (const InputError& error) {
    refuse("{}: {}", options.model, error.what());
  }
  return model;
}

}  // namespace spikehelm

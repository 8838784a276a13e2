#include "engine/model/sonata/sonata_model.h"

#include "engine/model/checks.h"
#include "engine/model/sonata/node_sets.h"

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

void read_run(Reading& reading) {
  const Config& config = reading.config;
  for (const JsonValue& run : config.all("run"))
    config.check_keys(run, {"dt", "tstart", "tstop", "duration"});
  const auto run = config.section("run");
  if (const auto dt = run.find("dt"); dt != run.end()) {
    reading.model.dt_ms = config.number(dt->second, {limits::kShortestStepMs, limits::kLongestStepMs});
  } else {
    reading.notes.add(fmt::format("there is no run.dt, so the step is {} ms", reading.model.dt_ms));
  }
  if (const auto start = run.find("tstart");
      start != run.end() && config.number(start->second, kAnySign) != 0) {
    start->second.refuse("only a start at 0 is supported; --warmup leaves the first part out of the rates");
  }
  for (const char* key : {"tstop", "duration"}) {
    const auto stop = run.find(key);
    if (stop == run.end()) continue;
    if (reading.model.duration_ms) {
      config.ignore(stop->second);
    } else {
      reading.model.duration_ms = config.number(stop->second, {0, limits::kDurationMs});
    }
  }
  if (!reading.model.duration_ms)
    reading.notes.add("there is no run.tstop, so --duration or its default applies");
}

void check_sections(const Config& config) {
  for (const JsonValue& networks : config.all("networks")) config.check_keys(networks, {"nodes", "edges"});
  for (const JsonValue& components : config.all("components")) {
    config.check_keys(components, {"point_neuron_models_dir", "synaptic_models_dir"});
  }
  for (const auto& condition : config.section("conditions")) config.ignore(condition.second);
}

}  // namespace

Model read_sonata_model(const ModelOptions& options, MemoryBudget& budget) {
  if (options.scale != 1 || options.indegree_scale != 1) {
    refuse("{}: {} must be 1, since a SONATA network lists each neuron and synapse", options.model,
           options.scale != 1 ? "--scale" : "--indegree-scale");
  }
  Reading reading(options.model, budget);
  reading.model.name = model_name(options.model);
  reading.model.description = "A SONATA network of point neurons.";
  check_sections(reading.config);
  read_run(reading);
  sonata::read_nodes(reading);
  sonata::NodeSets sets(reading);
  sonata::read_inputs(reading, sets);
  sonata::read_reports(reading, sets);
  sonata::read_edges(reading);  // last, since it takes longest and other faults should show at once
  for (const sonata::Nodes& nodes : reading.nodes) nodes.elements.note_unused(reading.notes);
  reading.model.notes = reading.notes.lines();
  return std::move(reading.model);
}

}  // namespace spikehelm

// The `reports` of a simulation, of which those of state variables are followed.
#include "engine/formats/sonata/node_sets.h"
#include "engine/model/variables.h"

namespace spikehelm::sonata {
namespace {

// A report must change no spike, so it cannot part merged channels.
bool can_record(const Model& model, uint32_t population, const std::string& name) {
  return std::ranges::any_of(
      possible_variables(model.populations[population]), [&](const StateVariable& each) {
        return to_lower(each.name) == to_lower(name) && !(each.channel && merges_channels(model, population));
      });
}

// Those that some neuron of the model has. Empty if the whole report is to be ignored.
std::vector<std::string> variables_of(const Reading& reading, const JsonValue& report) {
  const Config& config = reading.config;
  if (const auto reader = report.find("module")) {
    const std::string name = to_lower(config.text(*reader));
    if (name != "membrane_report" && name != "multimeter_report" && name != "multimeter") return {};
  }
  std::vector<std::string> names;
  std::vector<JsonValue> others;
  for (const JsonValue& variable : report.at("variable_name").items()) {
    const std::string given = config.text(variable),
                      name = to_lower(given) == "v" ? std::string(kPotentialName) : given;
    bool is_known = to_lower(name) == "v_m";
    for (uint32_t p = 0; p < reading.model.populations.size() && !is_known; ++p)
      is_known = can_record(reading.model, p, name);
    is_known ? names.push_back(name) : others.push_back(variable);
  }
  if (names.empty()) return {};
  for (const JsonValue& variable : others) config.ignore(variable);
  return names;
}

// Returns whether the population has any of them.
bool add_variables(Reading& reading, uint32_t p, const std::vector<std::string>& names) {
  Population& population = reading.model.populations[p];
  bool has_any = false;
  for (const std::string& name : names) {
    if (can_record(reading.model, p, name)) {
      add_recorded_variable(population, name);
      has_any = true;
    } else {
      reading.notes.add(fmt::format("{} has no {} to report", in_quotes(population.name), in_quotes(name)));
    }
  }
  return has_any;
}

}  // namespace

void read_reports(Reading& reading, NodeSets& sets) {
  for (const auto& [name, report] : reading.config.section("reports")) {
    if (!is_enabled(report, reading.notes)) continue;
    const std::vector<std::string> variables = variables_of(reading, report);
    if (variables.empty()) {
      reading.config.ignore(report);
      continue;
    }
    reading.config.check_keys(report, {"module", "variable_name", "cells", "enabled"});
    // A report changes no spike, and NEST's own example has one on a set that nothing defines.
    if (const auto cells = report.find("cells"); cells && sets.is_undefined(*cells)) {
      reading.notes.add(fmt::format("{} records nothing, as there is no node set {}", report.place(),
                                    in_quotes(cells->text())));
      continue;
    }
    for (const auto& [population, neurons] : sets.neurons(report, "cells")) {
      if (const Population& cells = reading.model.populations[population]; cells.neuron->counts_spikes) {
        reading.notes.list("parrots have no potential to report in", in_quotes(cells.name));
        continue;
      }
      if (neurons.empty() || !add_variables(reading, population, variables)) continue;
      std::vector<uint32_t>& recorded = reading.model.populations[population].recorded_neurons;
      std::vector<uint32_t> both;
      std::ranges::set_union(recorded, neurons, std::back_inserter(both));
      recorded = std::move(both);
    }
  }
}

}  // namespace spikehelm::sonata

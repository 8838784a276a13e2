// The `reports` of a simulation, of which those of the membrane potential are followed.
#include "engine/formats/sonata/node_sets.h"

namespace spikehelm::sonata {
namespace {

bool asks_for_potential(const Config& config, const JsonValue& report) {
  if (const auto reader = report.find("module")) {
    const std::string name = to_lower(config.text(*reader));
    if (name != "membrane_report" && name != "multimeter_report" && name != "multimeter") return false;
  }
  std::vector<JsonValue> others;
  const std::vector<JsonValue> variables = report.at("variable_name").items();
  for (const JsonValue& variable : variables) {
    const std::string name = to_lower(config.text(variable));
    if (name != "v_m" && name != "v") others.push_back(variable);
  }
  if (others.size() == variables.size()) return false;
  for (const JsonValue& variable : others) config.ignore(variable);
  return true;
}

}  // namespace

void read_reports(Reading& reading, NodeSets& sets) {
  for (const auto& [name, report] : reading.config.section("reports")) {
    if (!is_enabled(report, reading.notes)) continue;
    if (!asks_for_potential(reading.config, report)) {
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
      std::vector<uint32_t>& recorded = reading.model.populations[population].recorded_neurons;
      std::vector<uint32_t> both;
      std::ranges::set_union(recorded, neurons, std::back_inserter(both));
      recorded = std::move(both);
    }
  }
}

}  // namespace spikehelm::sonata

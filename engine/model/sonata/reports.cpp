// The `reports` of a simulation, of which those of the membrane potential are followed.
#include "engine/model/limits.h"
#include "engine/model/sonata/node_sets.h"

namespace spikehelm::sonata {
namespace {

bool asks_for_potential(const Config& config, const JsonValue& report) {
  if (const auto reader = report.find("module")) {
    const std::string name = to_lower(config.text(*reader));
    if (name != "membrane_report" && name != "multimeter_report") return false;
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
  std::set<std::pair<uint32_t, uint32_t>> recorded;  // population and neuron
  for (const auto& [name, report] : reading.config.section("reports")) {
    if (!is_enabled(report, reading.notes)) continue;
    if (!asks_for_potential(reading.config, report)) {
      reading.config.ignore(report);
      continue;
    }
    reading.config.check_keys(report, {"module", "variable_name", "cells", "enabled"});
    uint64_t left_out = 0;
    for (const auto& [population, neurons] : sets.neurons(report, "cells")) {
      for (const uint32_t neuron : neurons) {
        if (recorded.size() < limits::kRecordedNeurons) recorded.emplace(population, neuron);
        left_out += recorded.contains({population, neuron}) ? 0 : 1;
      }
    }
    if (left_out == 0) continue;
    reading.notes.add(
        fmt::format("{}: at most {} potentials are recorded, so its last {} neurons are left out",
                    report.place(), format_count(limits::kRecordedNeurons), format_count(left_out)));
  }
  for (const auto& [population, neuron] : recorded)
    reading.model.populations[population].recorded_neurons.push_back(neuron);
}

}  // namespace spikehelm::sonata

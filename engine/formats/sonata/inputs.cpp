// The `inputs` of a simulation: which module reads each, and the current clamps.
#include "engine/formats/sonata/file_limits.h"
#include "engine/formats/sonata/node_sets.h"
#include "engine/model/checks.h"

namespace spikehelm::sonata {
namespace {

// One clamp gives one current at a time, so a step ends when the next begins.
void append(std::vector<Current>& steps, const Current& step, const std::string& place) {
  if (steps.size() == kClampSteps)
    refuse("{}: a current clamp can have {} steps at most", place, format_count(kClampSteps));
  if (!steps.empty()) {
    if (step.start_ms < steps.back().start_ms)
      refuse("{}: the steps of a current clamp must be in the order of time", place);
    steps.back().stop_ms = std::min(steps.back().stop_ms, step.start_ms);
  }
  steps.push_back(step);
}

std::vector<Current> listed_steps(const Config& config, const JsonValue& input) {
  if (input.find("electrode_file"))
    input.refuse("an electrode_file is not supported; give node_set, amp, delay and duration");
  config.check_keys(input, {"input_type", "module", "node_set", "enabled", "amp", "delay", "duration"});
  const auto amps = input.at("amp").items(), delays = input.at("delay").items(),
             durations = input.at("duration").items();
  if (delays.size() != amps.size() || durations.size() != amps.size()) {
    input.refuse("amp, delay and duration have {}, {} and {} values, and must have equally many", amps.size(),
                 delays.size(), durations.size());
  }
  std::vector<Current> steps;
  for (size_t i = 0; i < amps.size(); ++i) {
    const double start = config.number(delays[i], kTimes);
    const double stop = std::min(start + config.number(durations[i], kTimes), limits::kDurationMs);
    append(steps, {config.number(amps[i], kAnySign), start, stop}, delays[i].file_and_place());
  }
  return steps;
}

std::vector<Current> tabled_steps(Reading& reading, const JsonValue& input) {
  const Config& config = reading.config;
  config.check_keys(input, {"input_type", "module", "node_set", "enabled", "file", "timestamps_column",
                            "amplitudes_column", "separator"});
  const auto heading = [&](const char* key, const char* usual) {
    const auto given = input.find(key);
    return std::vector{given ? plain_heading(config.text(*given)) : usual};
  };
  const std::vector<std::string> time_heading = heading("timestamps_column", "timestamps");
  const Table table(config.file(input.at("file")), time_heading, reading.budget);
  const size_t time = table.column(time_heading),
               amplitude = table.column(heading("amplitudes_column", "amps"));
  std::vector<Current> steps;
  for (size_t row = 0; row < table.rows(); ++row) {
    const Current step = {table.number(row, amplitude), table.number(row, time), limits::kDurationMs};
    const Checker check(table.place(row));
    check.number("the amplitude", step.amplitude_pa, kAnySign);
    check.number("the time", step.start_ms, kTimes);
    if (steps.empty() || steps.back().amplitude_pa != step.amplitude_pa)
      append(steps, step, table.place(row));
  }
  return steps;
}

void add_clamp(Reading& reading, NodeSets& sets, const JsonValue& input, std::vector<Current> steps,
               uint64_t& clamped) {
  // BMTK connects its current generator with a delay of one step.
  for (Current& step : steps) {
    for (double* ms : {&step.start_ms, &step.stop_ms})
      *ms = std::min(*ms + reading.model.dt_ms, limits::kDurationMs);
  }
  for (const auto& [position, neurons] : sets.neurons(input, "node_set")) {
    Population& population = reading.model.populations[position];
    const bool whole = neurons.size() == population.size;
    clamped += steps.size() * (whole ? 1 : neurons.size());
    if (clamped > kClampedNeurons)
      input.refuse("the clamps' steps times their neurons exceed {}", format_count(kClampedNeurons));
    reading.budget.require(
        input.file_and_place(),
        steps.size() * (sizeof(Current) + (whole ? 0 : neurons.size() * sizeof(uint32_t))));
    for (const Current& step : steps) {
      if (step.amplitude_pa == 0) continue;
      population.currents.push_back(step);
      if (!whole) population.currents.back().neurons = neurons;
    }
  }
  reading.notes.list("amplitudes are in pA, as for NEST, in", input.place());
}

}  // namespace

void read_inputs(Reading& reading, NodeSets& sets) {
  const Config& config = reading.config;
  uint64_t clamped = 0;
  for (const auto& [name, input] : config.section("inputs")) {
    if (!is_enabled(input, reading.notes)) continue;
    const JsonValue type_value = input.at("input_type"), module_value = input.at("module");
    const std::string type = to_lower(config.text(type_value)), reader = to_lower(config.text(module_value));
    if (type == "spikes") {
      if (reader != "sonata" && reader != "h5" && reader != "hdf5" && reader != "csv") {
        module_value.refuse("the module {} is not supported for spikes; use sonata, h5 or csv",
                            in_quotes(module_value.text()));
      }
      read_spike_input(reading, sets, input, reader == "csv");
    } else if (type == "current_clamp" || type == "csv" || type == "file") {
      if (reader != "iclamp")
        module_value.refuse("the module {} is not supported for currents; use IClamp",
                            in_quotes(module_value.text()));
      add_clamp(reading, sets, input,
                type == "current_clamp" ? listed_steps(config, input) : tabled_steps(reading, input),
                clamped);
    } else {
      type_value.refuse(
          "the input_type {}, with the module {}, is not supported; use spikes or current_clamp",
          in_quotes(type_value.text()), in_quotes(module_value.text()));
    }
  }
  for (Population& population : reading.model.populations) {
    std::sort(population.input_spikes.begin(), population.input_spikes.end());
    if (!population.currents.empty())
      reading.add_correction("A current clamp now acts one step later, as in BMTK.");
    if (!population.simulated() && population.input_spikes.empty()) {
      reading.notes.list("virtual nodes get no spikes, and stay silent, in", in_quotes(population.name));
    }
  }
}

}  // namespace spikehelm::sonata

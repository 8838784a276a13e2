#include "ui/workspaces/experiment/edited_model.h"

#include <fmt/core.h>

#include <numeric>

#include "engine/base/error.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::experiment {
namespace {

using Commands = std::vector<std::string>;

Group wholeNetwork(const RunInfo& run) {
  Group all{{}, std::vector<uint32_t>(run.populations.size())};
  std::iota(all.populations.begin(), all.populations.end(), 0);
  return all;
}

}  // namespace

void Value::add(double value, bool is_edited) {
  varies = varies || (members > 0 && value != mean);
  mean += (value - mean) / static_cast<double>(++members);
  edited = edited || is_edited;
}

EditedModel::EditedModel(const RunInfo& run, std::vector<EditInForce> edits)
    : run_(run),
      edits_(std::move(edits)),
      factors_(run.projections.size(), 1),
      drives_(run.populations.size(), 1),
      values_(run.parameters.size()),
      silent_until_(run.populations.size()) {
  for (const EditInForce& edit : edits_) apply(edit);
}

void EditedModel::apply(const EditInForce& edit) try {
  const Group target{{}, find_targets(run_, edit.target, SpikeSources::included)};
  if (edit.verb == "scale") {
    const Group source{{}, find_targets(run_, edit.source, SpikeSources::included)};
    for (size_t i = 0; i < factors_.size(); ++i) {
      if (source.has(run_.projections[i].source) && target.has(run_.projections[i].target))
        factors_[i] = edit.value;
    }
  }
  for (size_t i = 0; edit.verb == "set" && i < values_.size(); ++i) {
    if (run_.parameters[i].name == edit.parameter && target.has(run_.parameters[i].population))
      values_[i] = edit.restores ? std::nullopt : std::optional(edit.value);
  }
  for (const uint32_t p : target.populations) {
    if (edit.verb == "drive" && run_.populations[p].drive_hz > 0) drives_[p] = edit.value;
    if (edit.verb == "silence") silent_until_[p] = edit.value;
  }
} catch (const InputError&) {
  return;  // only a damaged recording has an edit of something that is not in its model
}

bool EditedModel::isOf(const std::vector<EditInForce>& edits) const {
  const auto parts = [](const EditInForce& e) {
    return std::tie(e.verb, e.parameter, e.source, e.target, e.value, e.restores);
  };
  return std::ranges::equal(edits, edits_, {}, parts, parts);
}

Value EditedModel::factor(const Group& source, const Group& target) const {
  Value value;
  for (size_t i = 0; i < factors_.size(); ++i) {
    if (source.has(run_.projections[i].source) && target.has(run_.projections[i].target))
      value.add(factors_[i], factors_[i] != 1);
  }
  return value;
}

Value EditedModel::drive(const Group& target) const {
  Value value;
  for (const uint32_t p : target.populations) {
    if (run_.populations[p].drive_hz > 0) value.add(drives_[p], drives_[p] != 1);
  }
  return value;
}

Value EditedModel::parameter(const Group& target, const std::string& name) const {
  Value value;
  for (size_t i = 0; i < values_.size(); ++i) {
    const ParameterInfo& each = run_.parameters[i];
    if (each.name != name || !target.has(each.population)) continue;
    value.add(values_[i].value_or(each.value), values_[i].has_value());
    value.varies = value.varies || (each.varies && !values_[i]);
  }
  return value;
}

Value EditedModel::silence(const Group& target) const {
  Value value;
  for (const uint32_t p : target.populations)
    value.add(silent_until_[p] ? 1 : 0, silent_until_[p].has_value());
  return value;
}

bool EditedModel::hasEditedNeurons(const Group& group) const {
  for (size_t i = 0; i < values_.size(); ++i) {
    if (values_[i] && group.has(run_.parameters[i].population)) return true;
  }
  return drive(group).edited || silence(group).edited;
}

int64_t EditedModel::editedValues() const {
  const auto is_scaled = [](double factor) { return factor != 1; };
  const auto is_set = [](const std::optional<double>& value) { return value.has_value(); };
  return std::ranges::count_if(factors_, is_scaled) + std::ranges::count_if(drives_, is_scaled) +
         std::ranges::count_if(values_, is_set) + std::ranges::count_if(silent_until_, is_set);
}

Commands EditedModel::resetCommands() const {
  const Group all = wholeNetwork(run_);
  Commands commands;
  const auto add = [&](const Commands& more) { commands.insert(commands.end(), more.begin(), more.end()); };
  if (factor(all, all).edited) add(scaleCommands(run_, all, all, 1));
  if (drive(all).edited) add(driveCommands(run_, all, 1));
  if (silence(all).edited) add(silenceCommands(run_, all, false));

  // The engine checks a population's parameters together, as a threshold must stay above the reset.
  std::map<uint32_t, std::string> by_population;
  for (size_t i = 0; i < values_.size(); ++i) {
    if (values_[i]) by_population[run_.parameters[i].population] += ' ' + run_.parameters[i].name + "=model";
  }
  std::map<std::string, std::vector<uint32_t>> by_assignments;
  for (const auto& [population, assignments] : by_population)
    by_assignments[assignments].push_back(population);
  for (const auto& [assignments, populations] : by_assignments) {
    for (const auto& [name, group] : namesOf(run_, populations, SpikeSources::excluded))
      commands.push_back(fmt::format("set {}{}", name, assignments));
  }
  return commands;
}

Table EditedModel::table() const {
  Table table{{"Quantity", "Source", "Target", "Value", "In the model", "Unit"}};
  const auto name = [&](uint32_t p) { return text(run_.populations[p].name); };
  for (size_t i = 0; i < factors_.size(); ++i) {
    const PathwayInfo& each = run_.projections[i];
    if (factors_[i] == 1) continue;
    table.rows.push_back({"Mean weight", name(each.source), name(each.target), factors_[i] * each.weight,
                          each.weight, text(run_.populations[each.target].weight_unit)});
  }
  for (size_t i = 0; i < values_.size(); ++i) {
    const ParameterInfo& each = run_.parameters[i];
    if (values_[i])
      table.rows.push_back(
          {text(each.name), {}, name(each.population), *values_[i], each.value, text(each.unit)});
  }
  for (uint32_t p = 0; p < drives_.size(); ++p) {
    const double hz = run_.populations[p].drive_hz;
    if (drives_[p] != 1) table.rows.push_back({"Poisson rate", {}, name(p), drives_[p] * hz, hz, "spikes/s"});
    if (const std::optional<double> until = silent_until_[p])
      table.rows.push_back(
          {"Silent until", {}, name(p), *until > 0 ? QVariant(*until) : QVariant(), {}, "ms"});
  }
  return table;
}

Commands scaleCommands(const RunInfo& run, const Group& source, const Group& target, double factor) {
  const std::vector<Name> targets = namesOf(run, target.populations, SpikeSources::excluded);
  Commands commands;
  for (const auto& [source_name, from] : namesOf(run, source.populations, SpikeSources::included)) {
    std::vector<bool> reached(run.populations.size());
    for (const PathwayInfo& each : run.projections) {
      if (from.has(each.source)) reached[each.target] = true;
    }
    for (const auto& [target_name, to] : targets) {
      if (std::ranges::any_of(to.populations, [&](uint32_t p) -> bool { return reached[p]; }))
        commands.push_back(fmt::format("scale {} {} {:.12g}", source_name, target_name, factor));
    }
  }
  return commands;
}

Commands driveCommands(const RunInfo& run, const Group& target, double factor) {
  Commands commands;
  for (const auto& [name, group] : namesOf(run, target.populations, SpikeSources::excluded)) {
    if (std::ranges::any_of(group.populations, [&](uint32_t p) { return run.populations[p].drive_hz > 0; })) {
      commands.push_back(fmt::format("drive {} {:.12g}", name, factor));
    }
  }
  return commands;
}

Commands setCommands(const RunInfo& run, const Group& target, const std::string& parameter,
                     std::optional<double> value) {
  Commands commands;
  for (const auto& [name, group] : namesOf(run, target.populations, SpikeSources::excluded)) {
    commands.push_back(
        fmt::format("set {} {}={}", name, parameter, value ? fmt::format("{:.12g}", *value) : "model"));
  }
  return commands;
}

Commands silenceCommands(const RunInfo& run, const Group& target, bool silent) {
  Commands commands;
  for (const auto& [name, group] : namesOf(run, target.populations, SpikeSources::included))
    commands.push_back(fmt::format("silence {}{}", name, silent ? "" : " off"));
  return commands;
}

}  // namespace spikehelm::ui::experiment

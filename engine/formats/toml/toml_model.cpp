#include "engine/formats/toml/toml_model.h"

#include "engine/formats/toml/keys.h"
#include "engine/formats/toml/sections.h"
#include "engine/formats/toml/space.h"
#include "engine/model/checks.h"
#include "engine/model/validate.h"

namespace spikehelm {
namespace {

// Comes before the check of the keys, since a later format may have others.
void check_format(const TomlValue& root) {
  const TomlValue* format = root.find("format");
  if (format == nullptr || format->number() == kModelFileFormat) return;
  format->refuse("the file has format {}, and this version of Spikehelm reads format {}", format->number(),
                 kModelFileFormat);
}

std::span<const TomlValue> sections(const TomlValue& root, std::string_view key, size_t limit) {
  const auto found = root.tables(key);
  if (found.size() > limit) found[limit].refuse("the model has more than {} {}s", format_count(limit), key);
  return found;
}

AreaPosition read_area(const TomlValue& section) {
  section.allow_keys(Keys{"name", "position"});
  const TomlValue& position = section.require("position");
  const auto mm = position.list();
  if (mm.size() != 3) position.refuse("'position' must be [x, y, z]");
  return {section.require("name").text(), {mm[0].number(), mm[1].number(), mm[2].number()}};
}

// The value that a cause such as "poisson: delay is 0 ms" speaks of, or else its section.
const TomlValue& value_named(const TomlValue& section, std::string_view cause) {
  if (section.kind == TomlValue::Kind::list && section.items.size() == 1)
    return value_named(section.items[0], cause);
  if (section.kind != TomlValue::Kind::table) return section;
  for (const std::string_view filler : {"the ", "highest "}) {
    if (cause.starts_with(filler)) cause.remove_prefix(filler.size());
  }
  const std::string_view word = cause.substr(0, cause.find_first_of(": "));
  const TomlValue* found = section.find(word);
  if (const TomlValue* params = section.find("params"); found == nullptr && params != nullptr)
    found = params->find(word);
  if (found == nullptr) return section;
  return cause.substr(word.size()).starts_with(": ") ? value_named(*found, cause.substr(word.size() + 2))
                                                     : *found;
}

// validate() starts each refusal with the part of the model at fault, which leads back to a line.
void validate_with_lines(const Model& model, const TomlValue& root) {
  try {
    validate(model);
  } catch (const InputError& error) {
    if (root.line == 0) throw;
    const std::string_view message = error.what();
    const auto refuse_if_about = [&](const TomlValue& section, const std::string& part) {
      if (message.starts_with(part + ": "))
        value_named(section, message.substr(part.size() + 2)).refuse("{}", message);
    };
    const auto name = [&](size_t population) { return in_quotes(model.populations[population].name); };
    refuse_if_about(root, "model");
    const auto populations = root.tables("population"), projections = root.tables("projection"),
               areas = root.tables("area");
    for (size_t i = 0; i < populations.size(); ++i) refuse_if_about(populations[i], "population " + name(i));
    for (size_t i = 0; i < projections.size(); ++i) {
      const Projection& projection = model.projections[i];
      refuse_if_about(projections[i], fmt::format("projection {} from {} to {}", i + 1,
                                                  name(projection.source), name(projection.target)));
    }
    for (size_t i = 0; i < areas.size(); ++i)
      refuse_if_about(areas[i], "position of " + in_quotes(model.positions[i].area));
    refuse("{}: {}", *root.file, message);
  }
}

}  // namespace

Model read_toml_model(const ModelOptions& options, MemoryBudget& budget) {
  const auto ask = [&](uint64_t bytes) { budget.require(options.model, bytes); };
  return read_toml_model(read_toml_file(options.model, "model", ask), options, budget);
}

Model read_toml_model(const TomlValue& root, const ModelOptions& options, MemoryBudget& budget) {
  const std::filesystem::path path = options.model;
  check_format(root);
  root.allow_keys(
      Keys{"format", "name", "description", "dt_ms", "duration_ms", "population", "projection", "area"});

  Model model{path.stem().string()};
  if (const TomlValue* name = root.find("name")) model.name = name->text();
  if (const TomlValue* description = root.find("description")) model.description = description->text();
  if (const TomlValue* duration = root.find("duration_ms")) model.duration_ms = duration->number();
  if (const TomlValue* dt = root.find("dt_ms")) {
    model.dt_ms = dt->number();
    Checker(dt->place()).number("dt_ms", model.dt_ms, {limits::kShortestStepMs, limits::kLongestStepMs});
  }

  TableContext context{path.parent_path(), model.dt_ms, model.notes, model.corrections, budget};
  PopulationIndex populations;
  for (const TomlValue& section : sections(root, "population", limits::kPopulations)) {
    const std::string& name = model.populations.emplace_back(read_population(section, context)).name;
    if (!populations.emplace(name, populations.size()).second) {
      section.require("name").refuse("the name {} is used twice", in_quotes(name));
    }
  }
  check_node_ids_differ(model, root);
  for (const TomlValue& section : sections(root, "projection", limits::kProjections)) {
    model.projections.push_back(read_projection(section, model, populations, context));
  }
  for (const TomlValue& section : sections(root, "area", limits::kPopulations))
    model.positions.push_back(read_area(section));
  scale_model(model, root, options);
  validate_with_lines(model, root);
  require_room_for_sheets(model, root, budget);
  return model;
}

}  // namespace spikehelm

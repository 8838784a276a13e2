#include <cmath>

#include "engine/formats/toml/space.h"

namespace spikehelm {
namespace {

using Kind = DistanceFunction::Kind;

const Keys kFunctions(Names<Kind>::all.begin(), Names<Kind>::all.end());
const Keys kOtherNestFunctions = {"gaussian2d", "gabor", "gamma"};
const Keys kMasks = {"circular", "spherical", "doughnut"};
const Keys kOtherNestMaskKeys = {"rectangular", "box", "elliptical", "ellipsoidal", "grid", "anchor"};

bool is_among(const Keys& keys, const TomlValue& item) {
  return std::ranges::count(keys, to_lower(item.key)) > 0;
}

// The one item of a table such as { circular = { radius = 1.0 } }.
const TomlValue& only_item(const TomlValue& value, const Keys& known, const Keys& unsupported,
                           std::string_view example) {
  for (const TomlValue& item : value.items) {
    if (is_among(unsupported, item))
      item.refuse("{} is not supported; use one of {}", in_quotes(item.key), join(known));
  }
  value.allow_keys(known);
  if (value.items.size() != 1)
    value.refuse("{} needs one of {}, as in {}", in_quotes(value.key), join(known), example);
  return value.items[0];
}

DistanceFunction read_function(const TomlValue& value) {
  const TomlValue& given = only_item(value, kFunctions, kOtherNestFunctions, "{ gaussian = { std = 0.1 } }");
  DistanceFunction function{parse_name<Kind>(given.key)};
  Keys keys = {function.factor_name(), "offset", "min", "max"};
  if (function.kind != Kind::linear) keys.emplace_back(function.width_name());
  if (function.kind == Kind::gaussian) keys.emplace_back("mean");
  given.allow_keys(keys);
  function.factor = given.number_or(function.factor_name(), function.factor);
  function.width = given.number_or(function.width_name(), function.width);
  function.offset = given.number_or("offset", function.offset);
  function.mean = given.number_or("mean", function.mean);
  function.min = given.number_or("min", function.min);
  function.max = given.number_or("max", function.max);
  return function;
}

Mask read_mask(const TomlValue& value, const Sheet* sheet) {
  const TomlValue& given = only_item(value, kMasks, kOtherNestMaskKeys, "{ circular = { radius = 0.1 } }");
  const std::string name = to_lower(given.key);
  if (name == "doughnut") {
    given.allow_keys(Keys{"inner_radius", "outer_radius"});
    return {given.require("outer_radius").number(), given.require("inner_radius").number()};
  }
  if (sheet != nullptr && (name == "circular") != (sheet->dimensions == 2))
    given.refuse("a mask is circular in two dimensions and spherical in three, and the source has {}",
                 sheet->dimensions);
  given.allow_keys(Keys{"radius"});
  return {given.require("radius").number()};
}

}  // namespace

bool is_distance_function(const TomlValue* value) {
  if (value == nullptr || value->kind != TomlValue::Kind::table) return false;
  return to_lower(value->key) == "p" || std::ranges::any_of(value->items, [](const TomlValue& item) {
           return is_among(kFunctions, item) || is_among(kOtherNestFunctions, item);
         });
}

std::shared_ptr<const SpatialRule> read_spatial_rule(const TomlValue& section, const Projection& projection,
                                                     const Model& model) {
  const auto function = [&](std::string_view key) {
    const TomlValue* value = section.find(key);
    return is_distance_function(value) ? std::optional(read_function(*value)) : std::nullopt;
  };
  SpatialRule rule{function("p"), function("weight"), function("delay")};
  if (const TomlValue* mask = section.find("mask"))
    rule.mask = read_mask(*mask, model.populations[projection.source].sheet.get());
  if (!rule.uses_distance()) return nullptr;
  if (projection.rule == Rule::from_file) section.refuse("with from_file, nothing can depend on distance");
  return std::make_shared<const SpatialRule>(rule);
}

void scale_probability_function(Projection& projection, const TomlValue& section, const Model& model,
                                double factor) {
  SpatialRule rule = *projection.spatial;
  DistanceFunction& p = *rule.probability;
  for (double* value : {&p.factor, &p.offset, &p.min, &p.max}) *value *= factor;
  projection.spatial = std::make_shared<const SpatialRule>(rule);
  // Validation has words for every other fault.
  if (factor <= 1 || !(p.width > 0) || !std::isfinite(p.mean) || !model.populations[projection.source].sheet)
    return;
  Projection settled = projection;
  settle_space(model, settled);
  if (const double highest = probability_over(settled, settled.spatial->distances).high; highest > 1 + 1e-12)
    section.require("p").refuse("the in-degree would need p = {:g} at this scale; lower --indegree-scale",
                                highest);
}

std::string function_text(const DistanceFunction& function) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view key, double value) {
    parts.push_back(fmt::format("{} = {}", key, value));
  };
  if (function.kind != Kind::linear) add(function.width_name(), function.width);
  if (function.kind == Kind::gaussian) add("mean", function.mean);
  add(function.factor_name(), function.factor);
  add("offset", function.offset);
  if (std::isfinite(function.min)) add("min", function.min);
  if (std::isfinite(function.max)) add("max", function.max);
  return fmt::format("{{ {} = {{ {} }} }}", name_of(function.kind), join(parts));
}

std::string mask_text(const Mask& mask, const Sheet& sheet) {
  if (mask.inner_radius)
    return fmt::format("{{ doughnut = {{ inner_radius = {}, outer_radius = {} }} }}", *mask.inner_radius,
                       mask.radius);
  return fmt::format("{{ {} = {{ radius = {} }} }}", sheet.dimensions == 2 ? "circular" : "spherical",
                     mask.radius);
}

}  // namespace spikehelm

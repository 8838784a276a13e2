#include "engine/formats/load.h"

#include "engine/formats/builtin/builtin.h"
#include "engine/formats/sonata/sonata_model.h"
#include "engine/formats/toml/toml_model.h"
#include "engine/model/checks.h"
#include "engine/model/counts.h"
#include "engine/model/limits.h"
#include "engine/model/validate.h"

namespace spikehelm {
namespace {

struct Builtin {
  std::string_view name;
  Model (*build)(const ModelOptions&) = nullptr;
  bool reads_data = false;  // and has states
  bool has_thalamus = false, has_plasticity = false;
};

constexpr std::array kBuiltins = {
    Builtin{"cortex", cortex_model},
    Builtin{.name = "microcircuit", .build = microcircuit_model, .has_thalamus = true},
    Builtin{.name = "balanced", .build = balanced_model, .has_plasticity = true},
    Builtin{"brunel", brunel_model}, Builtin{"multi-area", multi_area_model, true}};

const Builtin& find_builtin(std::string_view name) {
  std::vector<std::string> names;
  for (const Builtin& builtin : kBuiltins) {
    if (builtin.name == to_lower(name)) return builtin;
    names.emplace_back(builtin.name);
  }
  if (std::error_code ignored; std::filesystem::exists(name, ignored)) {
    refuse("{}: a model file is a .toml file, or the .json configuration of a SONATA network", name);
  }
  refuse("unknown model {}; {}", in_quotes(name), suggest(name, names));
}

void refuse_options_of_others(const Checker& check, const ModelOptions& options, const Builtin& model = {}) {
  if (options.thalamus && !model.has_thalamus) check.refuse("--thalamus is only for the model microcircuit");
  if (options.plastic && !model.has_plasticity) check.refuse("--plastic is only for the model balanced");
  if ((options.data || options.state) && !model.reads_data)
    check.refuse("{} is only for the model multi-area", options.data ? "--data" : "--state");
}

Model build(const Builtin& builtin, const ModelOptions& options) {
  const Checker check(std::string(builtin.name));
  check.number("--scale", options.scale, {limits::kSmallestScale, limits::kLargestScale});
  check.number("--indegree-scale", options.indegree_scale, {limits::kSmallestScale, limits::kLargestScale});
  refuse_options_of_others(check, options, builtin);
  Model model = builtin.build(options);
  model.name = builtin.name;
  if (neuron_count(model) == 0) check.refuse("--scale {} leaves no neuron", options.scale);
  const auto empty = std::ranges::count(model.populations, 0U, &Population::size);
  if (empty > 0) {
    model.notes.push_back(
        fmt::format("--scale {} leaves {} of the {} populations empty; their projections are left out",
                    options.scale, empty, model.populations.size()));
  }
  validate(model);
  return model;
}

}  // namespace

Model load_model(const ModelOptions& options, std::optional<uint64_t> memory_limit, uint32_t ranks) {
  const std::string extension = to_lower(std::filesystem::path(options.model).extension().string());
  if (extension != ".toml" && extension != ".json") return build(find_builtin(options.model), options);
  refuse_options_of_others(Checker(options.model), options);
  MemoryBudget budget(memory_limit, ranks);
  return extension == ".toml" ? read_toml_model(options, budget) : read_sonata_model(options, budget);
}

Model load_model(const TomlValue& document, const ModelOptions& options, std::optional<uint64_t> memory_limit,
                 uint32_t ranks) {
  refuse_options_of_others(Checker("model"), options);
  MemoryBudget budget(memory_limit, ranks);
  return read_toml_model(document, options, budget);
}

}  // namespace spikehelm

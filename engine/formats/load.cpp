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
  Model (*build)(const ModelOptions&);
  bool reads_data = false;  // and has states
};

constexpr std::array kBuiltins = {Builtin{"cortex", cortex_model},
                                  Builtin{"microcircuit", microcircuit_model},
                                  Builtin{"balanced", balanced_model}, Builtin{"brunel", brunel_model},
                                  Builtin{"multi-area", multi_area_model, true}};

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

Model build(const Builtin& builtin, const ModelOptions& options) {
  const Checker check(std::string(builtin.name));
  check.number("--scale", options.scale, {limits::kSmallestScale, limits::kLargestScale});
  check.number("--indegree-scale", options.indegree_scale, {limits::kSmallestScale, limits::kLargestScale});
  if (!builtin.reads_data && (options.data || options.state)) {
    check.refuse("{} is only for the model multi-area", options.data ? "--data" : "--state");
  }
  Model model = builtin.build(options);
  model.name = builtin.name;
  if (neuron_count(model) == 0) check.refuse("--scale {} leaves no neuron", options.scale);
  const auto empty = std::ranges::count(model.populations, 0U, &Population::size);
  if (empty > 0) {
    model.notes.push_back(
        fmt::format("--scale {} leaves {} of the {} populations empty; their projections are left out",
                    options.scale, empty, model.populations.size()));
  }
  return model;
}

Model read(Model (*reader)(const ModelOptions&, MemoryBudget&), const ModelOptions& options,
           MemoryBudget budget) {
  const Checker check(options.model);
  if (options.data || options.state) {
    check.refuse("{} is only for the model multi-area", options.data ? "--data" : "--state");
  }
  Model model = reader(options, budget);
  try {
    validate(model);
  } catch (const InputError& error) {
    check.refuse("{}", error.what());
  }
  return model;
}

}  // namespace

Model load_model(const ModelOptions& options, std::optional<uint64_t> memory_limit, uint32_t ranks) {
  const std::string extension = to_lower(std::filesystem::path(options.model).extension().string());
  if (extension == ".toml") return read(read_toml_model, options, MemoryBudget(memory_limit, ranks));
  if (extension == ".json") return read(read_sonata_model, options, MemoryBudget(memory_limit, ranks));
  Model model = build(find_builtin(options.model), options);
  validate(model);
  return model;
}

}  // namespace spikehelm

#include "engine/output/run/options.h"

namespace spikehelm {

namespace fs = std::filesystem;

std::string absolute_model(const ModelOptions& options) {
  return fs::path(options.model).has_extension() ? fs::absolute(options.model).string() : options.model;
}

std::vector<std::string> model_arguments(const RunOptions& options) {
  const ModelOptions& model = options.model;
  std::vector<std::string> words = {absolute_model(model)};
  const auto add = [&](const char* option, const auto& value) {
    words.insert(words.end(), {option, fmt::format("{}", value)});
  };
  if (model.scale != 1) add("--scale", model.scale);
  if (model.indegree_scale != 1) add("--indegree-scale", model.indegree_scale);
  if (model.data) add("--data", fs::absolute(*model.data).string());
  if (model.state) add("--state", *model.state);
  if (model.thalamus) words.emplace_back("--thalamus");
  if (model.plastic) words.emplace_back("--plastic");
  add("--seed", options.seed);
  if (options.warmup_ms > 0) add("--warmup", options.warmup_ms);
  for (const std::string& choice : options.recorded_voltages) add("--record-voltage", choice);
  for (const std::string& choice : options.recorded_variables) add("--record-variable", choice);
  if (options.record_weights) words.emplace_back("--record-weights");
  return words;
}

}  // namespace spikehelm

#pragma once

#include "app/cli/arguments.h"
#include "engine/formats/load.h"

namespace spikehelm::cli {

// The words that choose a model, for every command that takes one.
inline std::vector<Option> model_arguments(ModelOptions& model) {
  using Text = const std::string&;
  return {
      {"MODEL", "",
       "cortex, microcircuit, balanced, brunel, multi-area, a .toml file or a SONATA config.json",
       [&](Text text) { model.model = text; }},
      {"--scale", "N", "Factor on the populations' sizes (default 1)",
       [&](Text text) { model.scale = number_from(text, 1e-9, 1e9); }},
      {"--indegree-scale", "K", "Factor on the in-degrees (default 1)",
       [&](Text text) { model.indegree_scale = number_from(text, 1e-9, 1e9); }},
      {"--data", "DIR", "For multi-area: a copy of the upstream files",
       [&](Text text) { model.data = text; }},
      {"--state", "S", "For multi-area: ground (default) or metastable",
       [&](Text text) { model.state = text; }},
  };
}

}  // namespace spikehelm::cli

#pragma once

#include "engine/base/arguments/options.h"
#include "engine/formats/load.h"

namespace spikehelm::cli {

inline Option data_option(ModelOptions& model) {
  return text_option("--data", "DIR", "For multi-area: a copy of the upstream files", model.data);
}

// The words that choose a model, for every command that takes one.
inline std::vector<Option> model_options(ModelOptions& model) {
  return {
      {"MODEL",
       "",
       "cortex, microcircuit, balanced, brunel, multi-area, a .toml file or a SONATA config.json",
       [&](Text text) { model.model = text; },
       {"cortex", "microcircuit", "balanced", "brunel", "multi-area", kFileNames}},
      number_option("--scale", "N", "Factor on the populations' sizes (default 1)", model.scale, 1e-9, 1e9),
      number_option("--indegree-scale", "K", "Factor on the in-degrees (default 1)", model.indegree_scale,
                    1e-9, 1e9),
      flag("--thalamus", "For microcircuit: adds the thalamic population TH and its pulse at 700 ms",
           model.thalamus),
      flag("--plastic",
           "For balanced: makes the synapses between excitatory neurons learn, as in NEST's hpc_benchmark",
           model.plastic),
      data_option(model),
      listed_option("--state", "S", "For multi-area", {"ground", "metastable"}, "ground",
                    [&](Text text) { model.state = text; })};
}

}  // namespace spikehelm::cli

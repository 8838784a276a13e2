#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/model/model.h"

namespace spikehelm {

struct ModelText {
  struct Table {
    std::string name, text;
  };

  std::string toml;
  std::vector<Table> tables;  // to be saved beside it
};

// A model file that reads back as the same model. The names of its tables begin with `stem`. Without one,
// input spikes are written inline, and a model that lists synapses is refused.
ModelText write_toml_model(const Model& model, const std::optional<std::string>& stem);

}  // namespace spikehelm

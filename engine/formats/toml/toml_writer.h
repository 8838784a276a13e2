#pragma once

#include <filesystem>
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

// Writes it as `out`, with its tables beside it. Throws InputError before it would replace a file, unless
// `force` is set.
void save_model_text(const std::filesystem::path& out, const ModelText& text, bool force);

}  // namespace spikehelm

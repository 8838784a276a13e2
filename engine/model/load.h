#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/model/model.h"

namespace spikehelm {

struct ModelOptions {
  std::string model;  // a built-in's name or a file's path
  double scale = 1;
  double indegree_scale = 1;
  std::optional<std::filesystem::path> data;
  std::optional<std::string> state;
};

// Builds or reads the model and validates it. Throws InputError, also before reading a file that would take
// this process past `memory_limit` resident bytes, or past what is free.
Model load_model(const ModelOptions& options, std::optional<uint64_t> memory_limit = {});

// Adds neurons to those whose potentials are recorded, from text such as "V1/4E:0-9,20". Throws InputError.
void record_potentials(Model& model, std::string_view choice);

// Throws InputError, naming the population or projection, unless the engine can run the model as it is.
void validate(const Model& model);

}  // namespace spikehelm

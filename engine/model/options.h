#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace spikehelm {

// What the user chose of a model.
struct ModelOptions {
  std::string model;  // a built-in's name or a file's path
  double scale = 1;
  double indegree_scale = 1;
  std::optional<std::filesystem::path> data;
  std::optional<std::string> state;
  bool thalamus = false, plastic = false;
};

}  // namespace spikehelm

// Where tests find the built programs, the checkout and the optional outside data.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace spikehelm::test {

inline std::filesystem::path from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) throw std::runtime_error(fmt::format("{} is not set; run through ctest", variable));
  return value;
}

inline std::filesystem::path program(const std::string& name) {
  return from_environment("SPIKEHELM_BIN") / name;
}

inline std::filesystem::path source_path(const std::string& relative) {
  return from_environment("SPIKEHELM_SOURCE") / relative;
}

// Public data sets have their own licences and stay outside the repository. Skip when the path is absent.
inline std::filesystem::path data_path(const std::string& relative) {
  const char* folder = std::getenv("SPIKEHELM_DATA");
  return (folder != nullptr ? std::filesystem::path(folder) : source_path("../shared/data")) / relative;
}

}  // namespace spikehelm::test

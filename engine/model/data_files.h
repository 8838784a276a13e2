// Readers for the two formats in which Python programs leave their tables. Every fault is an InputError that
// names the file.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string_view>
#include <vector>

#include "engine/model/distribution.h"

namespace spikehelm {

constexpr uint64_t kDataFileBytes = 16 << 20;
constexpr int kJsonDepth = 64;

// JSON as Python writes it: the bare words NaN and Infinity are taken, as values that are no number.
class JsonFile {
 public:
  explicit JsonFile(std::filesystem::path path);

  // The number reached through nested objects by `keys`.
  double number(std::initializer_list<std::string_view> keys, Range allowed) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<const nlohmann::json> root_;
};

// A NumPy .npy file of doubles with the given shape, row by row.
std::vector<double> read_npy_matrix(const std::filesystem::path& path, size_t rows, size_t columns,
                                    Range allowed);

}  // namespace spikehelm

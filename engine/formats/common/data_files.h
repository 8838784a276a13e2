// Readers for the two formats in which Python programs leave their tables. Every fault is an InputError that
// names the file.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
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

// A value in such a file, for a reader that walks it. It keeps the file alive, and knows its own place.
class JsonValue {
 public:
  // The file may be in any encoding that read_text_file() knows.
  static JsonValue read(const std::filesystem::path& path);

  const std::filesystem::path& file() const;
  const std::string& place() const { return place_; }  // as in "networks.nodes[0]"

  bool operator==(const JsonValue& other) const;  // of the values, wherever they stand

  bool is_null() const;
  bool is_flag() const;
  bool is_number() const;
  bool is_text() const;
  bool is_list() const;
  bool is_object() const;

  // Each of these refuses a value of another type.
  bool flag() const;
  double number(Range allowed) const;
  const std::string& text() const;
  std::vector<std::string> keys() const;  // in alphabetical order
  std::optional<JsonValue> find(const std::string& key) const;
  JsonValue at(const std::string& key) const;

  // Anything but a list counts as a list of one.
  std::vector<JsonValue> items() const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}{}{}", file().string(), place_, place_.empty() ? "" : ": ",
                      fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  struct Document;

  JsonValue(std::shared_ptr<const Document> document, const nlohmann::json* value, std::string place)
      : document_(std::move(document)), value_(value), place_(std::move(place)) {}
  void expect(bool holds, std::string_view what) const;

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_;
  std::string place_;
};

// A NumPy .npy file of doubles with the given shape, row by row.
std::vector<double> read_npy_matrix(const std::filesystem::path& path, size_t rows, size_t columns,
                                    Range allowed);

}  // namespace spikehelm

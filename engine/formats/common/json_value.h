#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/distribution.h"

namespace spikehelm {

// A value in a user's JSON file. It keeps the file's contents alive and knows its own place, so that every
// refusal names both. Python's bare words NaN and Infinity are read as null.
class JsonValue {
 public:
  static JsonValue read(const std::filesystem::path& path);

  const std::filesystem::path& file() const;
  const std::string& place() const { return place_; }  // as in "networks.nodes[0]"
  std::string file_and_place() const { return file().string() + (place_.empty() ? "" : ": ") + place_; }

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
  std::optional<JsonValue> find(std::string_view key) const;
  JsonValue at(std::string_view key) const;

  // Anything but a list counts as a list of one.
  std::vector<JsonValue> items() const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", file_and_place(), fmt::format(format, std::forward<Args>(args)...));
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

}  // namespace spikehelm

// The names by which one of a model's files refers to another.
#pragma once

#include <algorithm>
#include <filesystem>

namespace spikehelm {

// A control character usually comes from a backslash that was read as an escape.
inline bool is_file_name(std::string_view name) {
  return !name.empty() && std::ranges::none_of(name, [](unsigned char c) { return c < 0x20; });
}

// A name written on Windows has backslashes between its folders.
inline std::filesystem::path path_below(const std::filesystem::path& folder, std::string name) {
  if (std::error_code ignored; !exists(folder / name, ignored)) std::ranges::replace(name, '\\', '/');
  std::filesystem::path path;
  for (const std::filesystem::path& piece : folder / name) {
    if (piece != ".") path /= piece;
  }
  return path;
}

}  // namespace spikehelm

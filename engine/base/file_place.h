#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace spikehelm {

// A place in a message, as in "synapses.csv: line 7".
inline std::string file_line(const std::string& file, uint64_t line) {
  return file + ": line " + std::to_string(line);
}

inline uint64_t line_number(std::string_view text, size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

}  // namespace spikehelm

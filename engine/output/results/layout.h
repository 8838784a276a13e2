// What the writers and the readers of result files agree on. docs/output.md describes it for users.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/hash.h"
#include "engine/base/run_files.h"

namespace spikehelm::results {

constexpr uint64_t kReportFormat = 1;
constexpr uint64_t kHdf5Format = 2;  // 1 has no checksum, and knows only the model's names for neurons

// The group that says which nodes the model's populations are, where the two differ.
constexpr const char* kPartsGroup = "populations";

// What one group's row adds to the checksum of voltages.h5. Its node ids count as the row of step 0.
template <class Value>
uint64_t checksum_of_row(uint64_t step, uint64_t group, std::span<const Value> row) {
  return hash_words(step, group, hash_bytes({reinterpret_cast<const char*>(row.data()), row.size_bytes()}));
}

// The HDF5 group of a population. A slash would split the path and "." is the parent itself, so these are
// percent-encoded as in a URL, and with them the percent sign.
inline std::string group_name(std::string_view population) {
  if (population == ".") return "%2E";
  std::string name;
  for (const char c : population) {
    if (c == '/' || c == '%') {
      name += c == '/' ? "%2F" : "%25";
    } else {
      name += c;
    }
  }
  return name;
}

inline std::string population_name(std::string_view group) {
  if (group == "%2E") return ".";
  std::string name;
  while (!group.empty()) {
    const bool slash = group.starts_with("%2F");
    name += slash ? '/' : group.front();
    group.remove_prefix(slash || group.starts_with("%25") ? 3 : 1);
  }
  return name;
}

}  // namespace spikehelm::results

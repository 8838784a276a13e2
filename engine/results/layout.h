// What the writers and the readers of result files agree on. docs/output.md describes it for users.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/run_files.h"

namespace spikehelm::results {

constexpr uint64_t kFormat = 1;

// The HDF5 group of a population. A slash would part a path and "." is the parent itself, so these are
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

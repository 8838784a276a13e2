// What the reader and the writer of model files must agree on.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

constexpr int kModelFileFormat = 1;

template <>
struct Names<Distribution::Kind> {
  static constexpr std::string_view what = "distribution";
  static constexpr std::array all = {"normal", "lognormal", "uniform"};
};

// The one key that only this rule takes; empty if it has none.
inline std::string_view key_of(Rule rule) {
  constexpr std::array kKeys = {"N", "indegree", "outdegree", "p", "", "", "file"};
  static_assert(kKeys.size() == Names<Rule>::all.size());
  return kKeys[static_cast<size_t>(rule)];
}

inline bool has_count(Rule rule) {
  return rule == Rule::fixed_total_number || rule == Rule::fixed_indegree || rule == Rule::fixed_outdegree;
}

struct IdRange {
  uint64_t first = 0, last = 0;
};

// The population's node ids, as few ranges as hold them.
std::vector<IdRange> id_ranges(const Population& population);

}  // namespace spikehelm

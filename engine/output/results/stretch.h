#pragma once

#include <numeric>

#include "engine/network/backend.h"
#include "engine/output/results/node_map.h"

namespace spikehelm::results {

// Spikes and potentials of the steps (begin, end], in any order. A spike's population indexes
// NodeMap::parts(), and a potential's column NodeMap::columns().
struct Stretch {
  Step begin = 0, end = 0;
  std::vector<RecordedSpike> spikes;
  std::vector<Potential> potentials;
};

// A stable sort by a key below `keys`. It returns where each key's items start, and then their number.
template <class T>
std::vector<size_t> counting_sort(std::vector<T>& items, size_t keys, const auto& key_of) {
  std::vector<size_t> starts(keys + 2);
  for (const T& item : items) ++starts[key_of(item) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<T> sorted(items.size());
  for (const T& item : items) sorted[starts[key_of(item) + 1]++] = item;
  items = std::move(sorted);
  starts.pop_back();
  return starts;
}

// Puts the spikes in order of node population, step and node id, and returns where each node population
// starts.
std::vector<size_t> sort_by_group(Stretch& stretch, const NodeMap& nodes);

// Puts the spikes in order of step, node population and node id.
void sort_by_time(Stretch& stretch, const NodeMap& nodes);

// A table for each node population, with a row for each step and a column for each of its recorded_ids.
// Throws InputError unless the stretch has the potentials of all ranks.
std::vector<std::vector<float>> potential_tables(const Stretch& stretch, const NodeMap& nodes);

}  // namespace spikehelm::results

#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace spikehelm {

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

}  // namespace spikehelm

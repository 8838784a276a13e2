// Gathers what the reader ignored or assumed into a few short lines.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/base/text.h"

namespace spikehelm::sonata {

class Notes {
 public:
  void add(const std::string& line) { items_of(line); }

  // Items with one heading share a line: "heading: a, b".
  void list(const std::string& heading, const std::string& item) { items_of(heading).insert(item); }

  std::vector<std::string> lines() const {
    constexpr size_t kMostItems = 40;
    std::vector<std::string> lines;
    for (const std::string& heading : order_) {
      std::vector<std::string> items(items_.at(heading).begin(), items_.at(heading).end());
      if (const size_t count = items.size(); count > kMostItems) {
        items.resize(kMostItems);
        items.back() = "and " + format_count(count - kMostItems + 1) + " more";
      }
      lines.push_back(items.empty() ? heading : heading + ": " + join(items));
    }
    return lines;
  }

 private:
  std::set<std::string>& items_of(const std::string& heading) {
    if (!items_.contains(heading)) order_.push_back(heading);
    return items_[heading];
  }

  std::vector<std::string> order_;
  std::map<std::string, std::set<std::string>> items_;
};

}  // namespace spikehelm::sonata

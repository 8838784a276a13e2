#pragma once

#include <numeric>

#include "engine/teaching/machine/machine.h"

namespace spikehelm {

// A machine's links by vertex. A vertex that several links lead to is listed as often.
class Neighbours {
 public:
  explicit Neighbours(const Machine& machine) : starts_(machine.vertices() + 1), list_(machine.channels()) {
    for (const Link link : machine.links()) {
      ++starts_[link.a];
      ++starts_[link.b];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Link link : machine.links()) {
      list_[--starts_[link.a]] = link.b;
      list_[--starts_[link.b]] = link.a;
    }
  }

  std::span<const uint16_t> of(uint32_t vertex) const {
    return {list_.data() + starts_[vertex], list_.data() + starts_[vertex + 1]};
  }

  // The vertices in the order in which a breadth-first search finds them, and by vertex the hops that it
  // took. It starts from `sources` vertices, numbered from `first`.
  struct Search {
    std::vector<uint16_t> order, hops;
  };
  Search search(uint32_t first, uint32_t sources = 1) const {
    constexpr uint16_t kUnseen = UINT16_MAX;
    const size_t vertices = starts_.size() - 1;
    Search found{std::vector<uint16_t>(vertices), std::vector<uint16_t>(vertices, kUnseen)};
    std::iota(found.order.begin(), found.order.begin() + sources, first);
    std::fill_n(found.hops.begin() + first, sources, 0);
    for (size_t next = 0, seen = sources; next < seen && seen < vertices; ++next) {
      const uint16_t vertex = found.order[next];
      for (const uint16_t other : of(vertex)) {
        if (found.hops[other] != kUnseen) continue;
        found.hops[other] = found.hops[vertex] + 1;
        found.order[seen++] = other;
      }
    }
    return found;
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint16_t> list_;
};

}  // namespace spikehelm

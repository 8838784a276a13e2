#include "engine/teaching/machine/figures.h"

#include <map>

#include "engine/base/arithmetic.h"
#include "engine/teaching/machine/cut_search.h"
#include "engine/teaching/machine/flow.h"

namespace spikehelm {
namespace {

uint32_t find_diameter(const Machine& machine, const Neighbours& neighbours, const std::stop_token& stop) {
  uint16_t diameter = 0;
  for (uint32_t node = 0; node < machine.nodes(); ++node) {
    throw_if_stopped(stop);
    const std::vector<uint16_t> hops = neighbours.search(node).hops;
    diameter = std::max(diameter, *std::max_element(hops.begin(), hops.begin() + machine.nodes()));
  }
  return diameter;
}

// Let every node send to every other. All routes from one half to the other pass a link of the cut, and no
// link takes more of them than the busiest does.
uint32_t bound_by_congestion(const Machine& machine, const std::stop_token& stop) {
  const uint32_t nodes = machine.nodes();
  Flow flow(machine, {}, Flow::Keep::times, stop);
  for (uint32_t from = 0; from < nodes; ++from) {
    for (uint32_t to = 0; to < nodes; ++to) flow.send(from, to, 1);
  }
  const auto most_routes = static_cast<uint64_t>(flow.end_round());
  return divide_up(nodes / 2 * (nodes - nodes / 2), most_routes);
}

// Let every node send to each of the switches that are farthest from the nodes. If those of one half send,
// and those of the other receive by the same paths, half of all that crosses the cut. This is the bound that
// is tight for a fat tree.
uint32_t bound_by_hubs(const Machine& machine, const Neighbours& neighbours) {
  const std::vector<uint16_t> heights = neighbours.search(0, machine.nodes()).hops;
  const uint16_t top = std::ranges::max(heights);
  if (top == 0) return 0;
  std::map<std::pair<uint16_t, uint16_t>, uint64_t> paths;  // by link, in either direction
  uint64_t hubs = 0, most_paths = 0;
  for (uint32_t hub = machine.nodes(); hub < machine.vertices(); ++hub) {
    if (heights[hub] != top) continue;
    ++hubs;
    const auto [order, hops] = neighbours.search(hub);
    std::vector<uint32_t> senders(machine.vertices());
    std::fill_n(senders.begin(), machine.nodes(), 1);
    for (size_t i = order.size() - 1; i > 0; --i) {
      const uint16_t vertex = order[i];
      if (senders[vertex] == 0) continue;
      for (const uint16_t nearer : neighbours.of(vertex)) {
        if (hops[nearer] >= hops[vertex]) continue;
        senders[nearer] += senders[vertex];
        most_paths = std::max(most_paths, paths[std::minmax(vertex, nearer)] += senders[vertex]);
        break;
      }
    }
  }
  return divide_up(machine.nodes() / 2 * hubs, most_paths);
}

}  // namespace

GraphFigures measure_graph(const Machine& machine, const std::stop_token& stop) {
  const uint32_t by_congestion = bound_by_congestion(machine, stop);
  const Neighbours neighbours(machine);
  const uint32_t at_least = std::max(by_congestion, bound_by_hubs(machine, neighbours));
  return {find_diameter(machine, neighbours, stop), search_cut(machine, neighbours, at_least, stop)};
}

}  // namespace spikehelm

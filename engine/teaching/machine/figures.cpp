#include "engine/teaching/machine/figures.h"

#include <map>
#include <numeric>
#include <set>

#include "engine/base/arithmetic.h"
#include "engine/base/hash.h"
#include "engine/teaching/machine/flow.h"

namespace spikehelm {
namespace {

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

using Sides = std::vector<uint8_t>;

// Side 1 gets the smaller half of the nodes: a run of their numbers, or those nearest to some vertex. In the
// first start the switches stay on side 0; in the others they follow their neighbours towards the nodes.
Sides starting_sides(const Machine& machine, const Neighbours& neighbours, uint32_t start) {
  const uint32_t nodes = machine.nodes(), seed = start < 2 ? 0 : hash_words(start, nodes) % nodes;
  std::vector<uint16_t> order = neighbours.search(seed).order;
  std::erase_if(order, [&](uint16_t vertex) { return vertex >= nodes; });
  Sides sides(machine.vertices());
  for (uint32_t i = 0; i < nodes / 2; ++i)
    sides[start < 2 || start % 2 == 0 ? (seed + i) % nodes : order[i]] = 1;
  for (uint32_t vertex = nodes; start > 0 && vertex < machine.vertices(); ++vertex) {
    int votes = 0;
    for (const uint16_t other : neighbours.of(vertex)) {
      if (other < nodes) votes += sides[other] == 1 ? 1 : -1;
    }
    sides[vertex] = votes > 0 ? 1 : 0;
  }
  return sides;
}

// One pass of Fiduccia and Mattheyses: move every vertex once, the most gainful first, even at a loss, and
// keep the best balanced state on the way. Returns the links saved.
uint32_t improve(const Neighbours& neighbours, uint32_t nodes, Sides& sides) {
  std::vector<int> costs(sides.size());                    // of moving a vertex
  std::array<std::set<std::pair<int, uint16_t>>, 3> free;  // the nodes of each side, and the switches
  const auto queue_of = [&](uint16_t vertex) -> auto& { return free[vertex < nodes ? sides[vertex] : 2]; };
  for (uint32_t vertex = 0; vertex < sides.size(); ++vertex) {
    for (const uint16_t other : neighbours.of(vertex))
      costs[vertex] += sides[other] == sides[vertex] ? 1 : -1;
    queue_of(vertex).emplace(costs[vertex], vertex);
  }

  std::vector<uint16_t> moves;
  size_t best_moves = 0;
  int saved = 0, best_saved = 0, surplus = 0;  // of nodes on side 1
  for (;;) {
    const std::array allowed = {surplus <= 0, surplus >= 0, true};
    const std::pair<int, uint16_t>* cheapest = nullptr;
    for (size_t i = 0; i < free.size(); ++i) {
      if (allowed[i] && !free[i].empty() && (cheapest == nullptr || *free[i].begin() < *cheapest))
        cheapest = &*free[i].begin();
    }
    if (cheapest == nullptr) break;
    const uint16_t vertex = moves.emplace_back(cheapest->second);
    queue_of(vertex).erase({costs[vertex], vertex});
    saved -= costs[vertex];
    sides[vertex] ^= 1;
    if (vertex < nodes) surplus += sides[vertex] == 1 ? 1 : -1;
    for (const uint16_t other : neighbours.of(vertex)) {
      if (queue_of(other).erase({costs[other], other}) == 0) continue;
      costs[other] += sides[other] == sides[vertex] ? 2 : -2;
      queue_of(other).emplace(costs[other], other);
    }
    if (surplus == 0 && saved > best_saved) {
      best_saved = saved;
      best_moves = moves.size();
    }
  }
  for (size_t i = best_moves; i < moves.size(); ++i) sides[moves[i]] ^= 1;
  return best_saved;
}

// The narrowest bisection that a local search finds from several starts. It ends early at `at_least`.
Bisection search_cut(const Machine& machine, const Neighbours& neighbours, uint32_t at_least,
                     const std::stop_token& stop) {
  constexpr uint32_t kStarts = 18;
  Bisection best{UINT32_MAX, at_least};
  for (uint32_t start = 0; start < kStarts && !best.proven(); ++start) {
    Sides sides = starting_sides(machine, neighbours, start);
    uint32_t width = std::ranges::count_if(machine.links(), [&](Link l) { return sides[l.a] != sides[l.b]; });
    for (uint32_t saved = 1; saved > 0 && width > at_least; width -= saved) {
      throw_if_stopped(stop);
      saved = improve(neighbours, machine.nodes(), sides);
    }
    if (width < best.width) best = {width, at_least, std::move(sides)};
  }
  return best;
}

}  // namespace

GraphFigures measure_graph(const Machine& machine, const std::stop_token& stop) {
  const uint32_t by_congestion = bound_by_congestion(machine, stop);
  const Neighbours neighbours(machine);
  const uint32_t at_least = std::max(by_congestion, bound_by_hubs(machine, neighbours));
  return {find_diameter(machine, neighbours, stop), search_cut(machine, neighbours, at_least, stop)};
}

}  // namespace spikehelm

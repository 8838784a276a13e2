#include "engine/teaching/machine/cut_search.h"

#include <set>

#include "engine/base/hash.h"

namespace spikehelm {
namespace {

constexpr uint32_t kStarts = 18;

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

}  // namespace

Bisection search_cut(const Machine& machine, const Neighbours& neighbours, uint32_t at_least,
                     const std::stop_token& stop) {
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

}  // namespace spikehelm

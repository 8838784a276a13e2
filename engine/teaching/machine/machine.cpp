// Each topology numbers its links so that a route can be worked out with no table. Its building and its
// routing stand together here, as they must agree on that numbering.
#include "engine/teaching/machine/machine.h"

#include <bit>

#include "engine/base/arithmetic.h"

namespace spikehelm {
namespace {

uint32_t pairs_among(uint32_t count) { return count * (count - 1) / 2; }

// In the order of join_all.
uint32_t pair_number(uint32_t i, uint32_t j) { return pairs_among(std::max(i, j)) + std::min(i, j); }

uint32_t power(uint32_t base, uint32_t exponent) {
  return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

}  // namespace

bool Machine::exists(Topology topology, uint32_t nodes) {
  return nodes >= 2 && nodes <= kMostNodes && (topology != Topology::hypercube || std::has_single_bit(nodes));
}

Machine::Machine(Topology topology, uint32_t nodes) : topology_(topology), nodes_(nodes), vertices_(nodes) {
  if (nodes < 2 || nodes > kMostNodes) refuse("a machine has 2 to {} nodes, not {}", kMostNodes, nodes);
  if (!exists(topology, nodes)) {
    refuse("a hypercube has a power of two of nodes, such as {} or {}, not {}", std::bit_floor(nodes),
           std::bit_ceil(nodes), nodes);
  }
  if (topology == Topology::hypercube) {
    build_hypercube();
  } else if (topology == Topology::fat_tree) {
    build_fat_tree();
  } else if (topology == Topology::dragonfly) {
    build_dragonfly();
  } else if (topology == Topology::full) {
    links_.reserve(pairs_among(nodes));
    join_all(0, nodes);
  } else {
    build_lattice();
  }
}

Route Machine::route(uint32_t from, uint32_t to) const {
  Route route;
  if (from == to) return route;
  if (topology_ == Topology::hypercube) {
    route_in_hypercube(route, from, to);
  } else if (topology_ == Topology::fat_tree) {
    route_in_fat_tree(route, from, to);
  } else if (topology_ == Topology::dragonfly) {
    route_in_dragonfly(route, from, to);
  } else if (topology_ == Topology::full) {
    route.add(channel(pair_number(from, to), from > to), 1);
  } else {
    route_in_lattice(route, from, to);
  }
  return route;
}

void Machine::join(uint32_t a, uint32_t b) {
  links_.push_back({static_cast<uint16_t>(a), static_cast<uint16_t>(b)});
}

void Machine::join_all(uint32_t first, uint32_t count) {
  for (uint32_t j = 1; j < count; ++j) {
    for (uint32_t i = 0; i < j; ++i) join(first + i, first + j);
  }
}

// Two nodes are neighbours already, and get no second link.
uint32_t Machine::links_in_line(uint32_t length) const {
  return topology_ != Topology::mesh && length > 2 ? length : length - 1;
}

void Machine::build_lattice() {
  shape_.columns = 1;
  for (uint32_t side = 2; topology_ != Topology::ring && side * side <= nodes_; ++side) {
    if (nodes_ % side == 0) shape_.columns = side;
  }
  const uint32_t columns = shape_.columns, rows = shape_.rows = nodes_ / columns;
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t i = 0; i < links_in_line(columns); ++i)
      join(row * columns + i, row * columns + (i + 1) % columns);
  }
  for (uint32_t column = 0; column < columns; ++column) {
    for (uint32_t i = 0; i < links_in_line(rows); ++i)
      join(i * columns + column, (i + 1) % rows * columns + column);
  }
}

// If both ways round are equally long, the choice alternates with the nodes' numbers, which evens the load.
void Machine::route_in_line(Route& route, uint32_t first_link, uint32_t length, uint32_t from, uint32_t to,
                            uint32_t tie_break) const {
  const uint32_t low = std::min(from, to), high = std::max(from, to), direct = high - low;
  const bool tie_goes_forwards = (from + tie_break) % 2 == 0;
  const bool wraps = links_in_line(length) == length &&
                     (2 * direct > length || (2 * direct == length && tie_goes_forwards == (from > to)));
  if (!wraps) {
    route.add(channel(first_link + low, from > to), direct);
  } else if (from > to) {
    route.add(channel(first_link + high, false), length - high);
    route.add(channel(first_link, false), low);
  } else {
    route.add(channel(first_link, true), low);
    route.add(channel(first_link + high, true), length - high);
  }
}

void Machine::route_in_lattice(Route& route, uint32_t from, uint32_t to) const {
  const uint32_t rows = shape_.rows, columns = shape_.columns, per_row = links_in_line(columns);
  const uint32_t from_row = from / columns, from_column = from % columns;
  const uint32_t to_row = to / columns, to_column = to % columns;
  route_in_line(route, from_row * per_row, columns, from_column, to_column, to_row);
  route_in_line(route, rows * per_row + to_column * links_in_line(rows), rows, from_row, to_row, from_column);
}

void Machine::build_hypercube() {
  shape_.columns = 1U << (std::countr_zero(nodes_) / 2);
  shape_.rows = nodes_ / shape_.columns;
  for (uint32_t bit = 1; bit < nodes_; bit *= 2) {
    for (uint32_t node = 0; node < nodes_; ++node) {
      if ((node & bit) == 0) join(node, node | bit);
    }
  }
}

void Machine::route_in_hypercube(Route& route, uint32_t from, uint32_t to) const {
  while (from != to) {
    const uint32_t dimension = std::countr_zero(from ^ to), bit = 1U << dimension;
    const uint32_t without_bit = (from >> (dimension + 1) << dimension) | (from & (bit - 1));
    route.add(channel(dimension * (nodes_ / 2) + without_bit, (from & bit) != 0), 1);
    from ^= bit;
  }
}

// A switch has k links down and k up. At height h, each k^h nodes have k^(h - 1) switches above them, with
// k^h links to the next height.
void Machine::build_fat_tree() {
  const uint32_t heights = nodes_ <= 4 ? 1 : nodes_ <= 16 ? 2 : 3;
  uint32_t& k = shape_.nodes_per_switch = 2;
  while (power(k, heights) < nodes_) ++k;
  shape_.tiers = {nodes_};
  for (uint32_t height = 0, below = 0; height < heights; ++height) {
    const uint32_t span = power(k, height), width = std::max(1U, span / k), above = vertices_;
    for (uint32_t link = 0; link < round_up(nodes_, span); ++link)
      join(below + link / span * width + link % width, above + link / span / k * span + link % span);
    shape_.tiers.push_back(divide_up(nodes_, span * k) * span);
    vertices_ += shape_.tiers.back();
    below = above;
  }
}

// The destination chooses each link upwards, so that it has the links downwards to itself.
void Machine::route_in_fat_tree(Route& route, uint32_t from, uint32_t to) const {
  const uint32_t k = shape_.nodes_per_switch;
  std::array<uint32_t, 3> first_links{};
  uint32_t height = 0;
  for (uint32_t span = 1, first = 0; from / span != to / span; span *= k, ++height) {
    route.add(channel(first + from / span * span + to % span, false), 1);
    first_links[height] = first;
    first += height == 0 ? nodes_ : shape_.tiers[height] * k;
  }
  while (height > 0) route.add(channel(first_links[--height] + to, true), 1);
}

// The switch, within `group`, that has a link to the other group.
uint32_t Machine::gateway(uint32_t group, uint32_t other, uint32_t copy) const {
  const uint32_t ahead = other > group ? other - group : other + shape_.groups - group;
  return (copy * (shape_.groups - 1) + ahead - 1) % shape_.group_switches;
}

// The smallest balanced one that will do: a switch has p nodes and up to p links out of its group of 2p.
void Machine::build_dragonfly() {
  uint32_t& p = shape_.nodes_per_switch = 1;
  while (2 * p * p * (2 * p * p + 1) < nodes_) ++p;
  const uint32_t size = shape_.group_switches = 2 * p, groups = shape_.groups = divide_up(nodes_, size * p);
  shape_.links_between_groups = groups > 1 ? size * p / (groups - 1) : 0;
  vertices_ += groups * size;
  for (uint32_t node = 0; node < nodes_; ++node) join(node, nodes_ + node / p);
  for (uint32_t group = 0; group < groups; ++group) join_all(nodes_ + group * size, size);
  for (uint32_t j = 1; j < groups; ++j) {
    for (uint32_t i = 0; i < j; ++i) {
      for (uint32_t copy = 0; copy < shape_.links_between_groups; ++copy)
        join(nodes_ + i * size + gateway(i, j, copy), nodes_ + j * size + gateway(j, i, copy));
    }
  }
}

void Machine::route_in_dragonfly(Route& route, uint32_t from, uint32_t to) const {
  const uint32_t size = shape_.group_switches, copies = shape_.links_between_groups;
  const uint32_t first = from / shape_.nodes_per_switch, last = to / shape_.nodes_per_switch;
  const uint32_t source = first / size, target = last / size;
  const auto within = [&](uint32_t group, uint32_t i, uint32_t j) {
    if (i != j) route.add(channel(nodes_ + group * pairs_among(size) + pair_number(i, j), i > j), 1);
  };
  route.add(channel(from, false), 1);
  if (source == target) {
    within(source, first % size, last % size);
  } else {
    const uint32_t copy = to % copies, first_global = nodes_ + shape_.groups * pairs_among(size);
    within(source, first % size, gateway(source, target, copy));
    route.add(channel(first_global + pair_number(source, target) * copies + copy, source > target), 1);
    within(target, gateway(target, source, copy), last % size);
  }
  route.add(channel(to, true), 1);
}

std::string Machine::description() const {
  std::string nodes = format_count(nodes_) + " nodes";
  switch (topology_) {
    case Topology::mesh:
    case Topology::torus:
      return fmt::format("{} × {} nodes", shape_.rows, shape_.columns);
    case Topology::hypercube:
      return nodes + " in " + counted(std::countr_zero(nodes_), "dimension");
    case Topology::fat_tree:
      return nodes + " under " + counted(switches(), "switch", "switches") + " in " +
             counted(shape_.tiers.size() - 1, "tier");
    case Topology::dragonfly:
      return nodes + " in " + counted(shape_.groups, "group") + " of " +
             counted(shape_.group_switches, "switch", "switches");
    default:
      return nodes;
  }
}

std::string Machine::routing() const {
  constexpr std::array kRoutings = {"the shorter way round",
                                    "in dimension order",
                                    "in dimension order, the shorter way round",
                                    "lowest differing bit first",
                                    "up and down, by destination",
                                    "minimal: local, global, local",
                                    "direct"};
  return kRoutings.at(static_cast<size_t>(topology_));
}

std::string vertex_name(uint32_t vertex, uint32_t nodes) {
  return vertex < nodes ? fmt::format("node {}", vertex) : fmt::format("switch {}", vertex - nodes);
}

}  // namespace spikehelm

// The network of an imagined machine: its graph, and the path that a message takes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <stop_token>

#include "engine/base/names.h"

namespace spikehelm {

enum class Topology { ring, mesh, torus, hypercube, fat_tree, dragonfly, full };

template <>
struct Names<Topology> {
  static constexpr std::string_view what = "topology";
  static constexpr std::array all = {"ring", "mesh", "torus", "hypercube", "fat-tree", "dragonfly", "full"};
};

inline constexpr std::array kTopologies = {Topology::ring,      Topology::mesh,     Topology::torus,
                                           Topology::hypercube, Topology::fat_tree, Topology::dragonfly,
                                           Topology::full};

constexpr uint32_t kMostNodes = 4096;

// The largest machines take seconds to work out, so the work can be cancelled. It then throws this.
struct Stopped : std::exception {};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Stopped();
}

// Joins two vertices. The nodes are the first vertices, and any switches follow them.
struct Link {
  uint16_t a = 0, b = 0;
};

std::string vertex_name(uint32_t vertex, uint32_t nodes);  // "node 3", "switch 0"

// A channel is one direction of a link. Of L links, link i is channel i from a to b, and L + i back.
//
// A leg is a run of channels, so that half a ring costs no more than one hop. A message passes those of a
// backward leg from the last to the first.
struct Leg {
  uint32_t first, count;
};

class Route {
 public:
  void add(uint32_t first, uint32_t count) {
    if (count > 0) legs_[size_++] = {first, count};
    hops_ += count;
  }

  std::span<const Leg> legs() const { return {legs_.data(), size_}; }
  uint32_t hops() const { return hops_; }

 private:
  std::array<Leg, 12> legs_;  // enough for the largest hypercube
  uint32_t size_ = 0, hops_ = 0;
};

// Only the members of a machine's own topology are set.
struct Shape {
  uint32_t rows = 0, columns = 0;  // node = row * columns + column; a ring is one column
  uint32_t nodes_per_switch = 0;
  std::vector<uint32_t> tiers;  // of a fat tree: the number of nodes, then of switches at each height
  uint32_t groups = 0, group_switches = 0, links_between_groups = 0;  // of a dragonfly
};

class Machine {
 public:
  // Throws InputError if there is no such machine.
  Machine(Topology topology, uint32_t nodes);
  static bool exists(Topology topology, uint32_t nodes);

  Topology topology() const { return topology_; }
  uint32_t nodes() const { return nodes_; }
  uint32_t vertices() const { return vertices_; }
  uint32_t switches() const { return vertices_ - nodes_; }
  const std::vector<Link>& links() const { return links_; }
  uint32_t channels() const { return 2 * links_.size(); }
  const Shape& shape() const { return shape_; }

  Route route(uint32_t from, uint32_t to) const;  // between nodes

  std::string description() const;  // "8 × 8 nodes"
  std::string routing() const;      // in a few words

 private:
  void join(uint32_t a, uint32_t b);
  void build_lattice();
  void build_hypercube();
  void build_fat_tree();
  void build_dragonfly();
  void join_all(uint32_t first, uint32_t count);

  uint32_t channel(uint32_t link, bool backwards) const { return backwards ? links_.size() + link : link; }
  uint32_t links_in_line(uint32_t length) const;
  uint32_t gateway(uint32_t group, uint32_t other, uint32_t copy) const;
  void route_in_line(Route& route, uint32_t first_link, uint32_t length, uint32_t from, uint32_t to,
                     uint32_t tie_break) const;
  void route_in_lattice(Route& route, uint32_t from, uint32_t to) const;
  void route_in_hypercube(Route& route, uint32_t from, uint32_t to) const;
  void route_in_fat_tree(Route& route, uint32_t from, uint32_t to) const;
  void route_in_dragonfly(Route& route, uint32_t from, uint32_t to) const;

  Topology topology_;
  uint32_t nodes_, vertices_;
  Shape shape_;
  std::vector<Link> links_;
};

}  // namespace spikehelm

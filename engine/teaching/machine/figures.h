// What a machine's graph says about it, whatever the traffic.
#pragma once

#include "engine/teaching/machine/machine.h"

namespace spikehelm {

// The fewest links whose loss parts half of the nodes from the rest. Switches may lie on either side. Finding
// it is NP-hard, so a search gives an upper bound and the routes give a lower one.
struct Bisection {
  uint32_t width = 0;          // of the best cut found
  uint32_t at_least = 0;       // no cut has fewer links
  std::vector<uint8_t> sides;  // of that cut, by vertex

  bool proven() const { return width == at_least; }
};

struct GraphFigures {
  uint32_t diameter = 0;  // links on the shortest path between the farthest two nodes
  Bisection bisection;
};

GraphFigures measure_graph(const Machine& machine, const std::stop_token& stop = {});

}  // namespace spikehelm

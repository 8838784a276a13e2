// How fast a run's model would go on more nodes, each one core like those that it ran on.
#pragma once

#include "engine/teaching/machine/profile.h"

namespace spikehelm {

// Times are for one second of model time.
struct ScalingPoint {
  uint32_t nodes = 1, used_nodes = 1;
  double compute_s = 0, exchange_s = 0, serial_s = 0;

  // Of the work done in a given time, over one node's. In weak scaling the work grows with the nodes.
  double speedup = 1;
  double speedup_without_serial = 1;  // over the same baseline, if the serial part took no time
  double amdahl = 1;                  // the bound that the serial part alone sets

  double seconds() const { return compute_s + exchange_s + serial_s; }
};

struct Scaling {
  double serial_fraction = 0;  // on one node
  std::vector<ScalingPoint> strong, weak;
};

struct ScalingOptions {
  Topology topology = Topology::fat_tree;
  Switching switching = Switching::cut_through;
  LinkCosts costs;
  uint32_t most_nodes = kMostNodes;

  bool operator==(const ScalingOptions&) const = default;
};

// On 1, 2, 4, ... nodes. Throws InputError if the profile lacks what that needs.
Scaling predict_scaling(const RunProfile& profile, const ScalingOptions& options,
                        const std::stop_token& stop = {});

}  // namespace spikehelm

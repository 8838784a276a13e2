#pragma once

#include "engine/network/backend.h"
#include "engine/output/results/node_map.h"

namespace spikehelm::results {

// Spikes and potentials of the steps (begin, end], in any order. A spike's population indexes
// NodeMap::parts(), and a potential's column NodeMap::columns().
struct Stretch {
  Step begin = 0, end = 0;
  std::vector<RecordedSpike> spikes;
  std::vector<Potential> potentials;
};

// Puts the spikes in order of node population, step and node id, and returns where each node population
// starts.
std::vector<size_t> sort_by_group(Stretch& stretch, const NodeMap& nodes);

// Puts the spikes in order of step, node population and node id.
void sort_by_time(Stretch& stretch, const NodeMap& nodes);

// A table for each node population, with a row for each step and a column for each of its recorded_ids.
// Throws InputError unless the stretch has the potentials of all ranks.
std::vector<std::vector<float>> potential_tables(const Stretch& stretch, const NodeMap& nodes);

}  // namespace spikehelm::results

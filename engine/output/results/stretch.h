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

// A report's values: for each node population, a row for each of `rows` steps after `begin`, with a column
// for each id.
struct ReportTables {
  Step begin = 0, rows = 0;
  std::vector<std::vector<float>> by_group;
};

// By report. A value that was read late is at the step that it belongs to. Throws InputError unless the
// stretch has the values of all ranks.
std::vector<ReportTables> report_tables(const Stretch& stretch, const NodeMap& nodes);

}  // namespace spikehelm::results

// spikes.h5 and the files of recorded variables, with all but the values of their large datasets. HDF5 sets
// room aside for those, and the ranks fill it with plain writes, so no parallel HDF5 is needed. Every failure
// names the file.
#pragma once

#include <filesystem>
#include <span>

#include "engine/network/time_grid.h"
#include "engine/output/results/node_map.h"

namespace spikehelm::results {

// Where a dataset's values lie in its file.
struct ByteRange {
  uint64_t offset = 0, size = 0;
};

// Returns two ranges for each node population: its timestamps and its node ids.
std::vector<ByteRange> create_spike_file(const std::filesystem::path& path, const NodeMap& nodes,
                                         const TimeGrid& grid, Step end,
                                         std::span<const uint64_t> spikes_by_group);

// Returns a range for each node population, which is empty if it has no recorded neuron.
std::vector<ByteRange> create_report_file(const std::filesystem::path& path, const NodeMap& nodes,
                                          const NodeMap::Report& report, const TimeGrid& grid, Step end);

// Adds the checksum of the values to that of the skeleton. The disk has the file when this returns.
void finish_file(const std::filesystem::path& path, uint64_t checksum_of_values, bool complete);

}  // namespace spikehelm::results

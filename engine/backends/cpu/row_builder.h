#pragma once

#include <atomic>
#include <stop_token>

#include "engine/backends/cpu/bundle_plan.h"
#include "engine/backends/cpu/row_index.h"
#include "engine/base/memory.h"
#include "engine/network/listed_synapses.h"

namespace spikehelm::cpu {

struct BuiltRows {
  Buffer data;
  std::vector<RowIndex::SourceRow> rows;
  uint64_t synapses = 0;
};

// Draws and merges the rows of a bundle, and adds their synapses to `drawn` as it goes. If asked to stop, it
// returns early with some rows missing.
BuiltRows build_rows(const Network& network, const BundlePlan& plan, ListedSynapses& listed,
                     const std::stop_token& stop, std::atomic<uint64_t>& drawn);

}  // namespace spikehelm::cpu

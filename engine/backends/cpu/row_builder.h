#pragma once

#include <stop_token>

#include "engine/base/memory.h"
#include "engine/backends/cpu/bundle_plan.h"
#include "engine/backends/cpu/row_index.h"

namespace spikehelm::cpu {

struct BuiltRows {
  Buffer data;
  std::vector<RowIndex::SourceRow> rows;
  uint64_t synapses = 0;
};

// Draws and merges the rows of a bundle. If asked to stop, it returns early with some rows missing.
BuiltRows build_rows(const Network& network, const BundlePlan& plan, const std::stop_token& stop);

}  // namespace spikehelm::cpu

// The three ways to make stored rows. Each gives the same synapses, though not in the same order in a row.
#pragma once

#include "engine/backends/cuda/build/block_tables.h"

namespace spikehelm::cuda {

struct StoredRows {
  Array<uint64_t> starts;  // one for each row of a RowOrder
  Array<Synapse> synapses;
};

StoredRows draw_by_source(const Site& site, const RowOrder& order, const BlockTables& tables,
                          Span<SourceTile> sources);
StoredRows draw_by_target(const Site& site, const RowOrder& order, const RowPlan& plan);

// For lists, which are on the host already, and for comparison.
StoredRows copy_from_host(const Site& site, const RowOrder& order, const RowPlan& plan);

}  // namespace spikehelm::cuda

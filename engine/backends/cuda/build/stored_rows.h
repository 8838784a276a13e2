// The ways to make stored rows. Each gives the same synapses, though not in the same order in a row.
#pragma once

#include "engine/backends/cuda/build/block_tables.h"
#include "engine/backends/cuda/build/synapse_arrays.h"

namespace spikehelm::cuda {

struct StoredRows {
  Array<uint64_t> starts;  // one for each row of a RowOrder
  SynapseArrays synapses;
};

StoredRows draw_by_source(const BuildContext& context, const RowOrder& order, const BlockTables& tables,
                          Span<SourceTile> sources, SynapseFormat format);
StoredRows draw_by_target(const BuildContext& context, const RowOrder& order, const RowPlan& plan,
                          SynapseFormat format);

// Listed synapses are built this way, as they are on the host already. Settings can ask it of all rows.
StoredRows copy_from_host(const BuildContext& context, const RowOrder& order, const RowPlan& plan,
                          SynapseFormat format);

// Rows that are on the device already, with the tiles that they were made for.
struct RowSource {
  std::span<const uint32_t> tiles;
  RowOrder order;
  Span<uint64_t> starts;
  StoredSynapses synapses;
};

// Joins the sources' synapses into `tiles`, and leaves out the rest. Nothing is drawn or leaves the device.
StoredRows join_rows(const BuildContext& context, const RowOrder& order, std::span<const uint32_t> tiles,
                     std::span<const RowSource> sources, SynapseFormat format);

}  // namespace spikehelm::cuda

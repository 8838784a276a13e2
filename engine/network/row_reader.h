#pragma once

#include <span>
#include <vector>

#include "engine/kernel/column_draw.h"
#include "engine/model/synapse_list.h"
#include "engine/network/row_drawer.h"

namespace spikehelm {

kernel::ColumnRule make_column_rule(const Network& network, uint32_t projection);

// Walks the rows of one projection into one tile in order of source, for any rule. This is how stored
// synapses are built.
class RowReader {
 public:
  static constexpr uint32_t kEnd = ~0U;

  // `listed` has the synapses into the tile if the projection is a list.
  RowReader(const Network& network, uint32_t projection, uint32_t tile,
            std::vector<ListedSynapse> listed = {});

  uint64_t synapses() const { return synapses_; }
  size_t rows() const { return rows_.size(); }

  // The next source that has a row, or kEnd.
  uint32_t source() const { return next_ < rows_.size() ? rows_[next_].source : kEnd; }
  uint32_t length() const { return rows_[next_].length; }

  // Each of these takes the present row and moves on. A list has no codes, and is read with take_listed().
  void take_drawn(uint32_t* synapses);
  std::span<const ListedSynapse> take_listed();

 private:
  struct Row {
    uint32_t source, length;
  };

  void add_rows(std::span<const uint32_t> lengths);
  void extend_rows(uint32_t source);
  void transpose_columns(const Network& network, uint32_t projection, uint32_t tile);

  RowDrawer drawer_;
  std::vector<Row> rows_;
  std::vector<uint16_t> targets_;      // of a fixed in-degree, row after row
  std::vector<ListedSynapse> listed_;  // row after row
  uint64_t synapses_ = 0;
  size_t next_ = 0;
  uint64_t taken_ = 0;
};

}  // namespace spikehelm

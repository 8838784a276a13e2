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
  // A wide projection also has its weights drawn. Both arrays need room for RowDrawer::kOverrun more.
  void take_drawn(uint32_t* synapses, int32_t* wide_weights = nullptr);
  std::span<const ListedSynapse> take_listed();

 private:
  struct Row {
    uint32_t source, length;
  };

  void add_rows(std::span<const uint32_t> lengths);
  void extend_rows(uint32_t source);
  void transpose_columns();
  void draw_row(Row row, uint32_t* synapses, int32_t* wide_weights);
  void count_own_synapses();

  const Network* network_;
  uint32_t projection_, tile_;
  RowDrawer drawer_;
  std::vector<Row> rows_;

  // A part of a split tile draws these, and skips those that are not in rows_.
  std::vector<Row> whole_rows_;
  size_t next_whole_ = 0;
  std::vector<uint32_t> whole_row_;
  std::vector<int32_t> whole_weights_;

  std::vector<uint16_t> targets_;      // of a fixed in-degree, row after row
  std::vector<ListedSynapse> listed_;  // row after row
  uint64_t synapses_ = 0;
  size_t next_ = 0;
  uint64_t taken_ = 0;
};

}  // namespace spikehelm

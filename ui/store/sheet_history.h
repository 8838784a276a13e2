// The spikes in each cell of the spatial populations' sheets in the newest frames, within a budget of memory.
#pragma once

#include <span>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/bounded_log.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

// Where a sheet's cells lie among those of all sheets.
struct SheetCells {
  size_t first = 0, count = 0;
};

SheetCells cellsOfSheet(const RunInfo& run, size_t sheet);

// The shortest time for which the engine counts. Silent cells are left out, as most are in so short a time.
struct SheetSpan {
  struct Count {
    uint32_t cell = 0, spikes = 0;
  };

  TimeRange time;
  std::vector<Count> counts;  // in order of cell

  std::span<const Count> countsOf(SheetCells cells) const;
};

class SheetHistory {
 public:
  SheetHistory(const RunInfo& run, size_t most_bytes)
      : dt_ms_(run.dt_ms), cells_(run.sheet_neurons.size()), spans_(most_bytes) {}

  static size_t bytesFor(const Frame& frame);

  void add(const Frame& frame);  // time must have passed in it, after the frame before
  void cutAt(double time_ms);    // forgets the frames from that time on
  size_t bytes() const { return spans_.bytes(); }

  const std::deque<SheetSpan>& spans() const { return spans_.items(); }

 private:
  double dt_ms_;
  size_t cells_;
  BoundedLog<SheetSpan> spans_;
};

}  // namespace spikehelm::ui

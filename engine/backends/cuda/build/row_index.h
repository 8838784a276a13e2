#pragma once

#include "engine/backends/cuda/build/context.h"
#include "engine/backends/cuda/build/row_plan.h"
#include "engine/base/aligned.h"
#include "engine/network/spike.h"
#include "engine/protocol/settings.h"

namespace spikehelm::cuda {

// Finds a source's row, in the form of one memory level. At levels 0 and 1 the device knows only the rows of
// the rank's own neurons, and the host looks up the rest.
class RowIndex {
 public:
  RowIndex(const BuildContext& context, const RowOrder& order, std::span<const uint32_t> own_tiles,
           Array<uint64_t> starts, MemoryLevel level);

  static bool on_host(MemoryLevel level) {
    return level == MemoryLevel::searched || level == MemoryLevel::direct;
  }

  // What it was made from, so that another level's index needs nothing to be drawn again.
  Array<uint64_t> all_starts(const Queue& queue) const;

  IndexView view() const { return {first_row_.span(), starts_.span(), spans_.span()}; }
  RowSpan find_on_host(Spike spike) const;

  uint64_t host_bytes() const {
    return bytes_of(host_first_row_) + bytes_of(used_rows_) + bytes_of(host_starts_);
  }
  uint64_t device_bytes() const { return first_row_.bytes() + starts_.bytes() + spans_.bytes(); }

 private:
  void split(const BuildContext& context, const RowOrder& order, std::span<const uint32_t> own_tiles,
             Span<uint64_t> starts);
  void drop_unused_rows();

  MemoryLevel level_;
  uint32_t rows_;
  Array<uint32_t> first_row_;
  Array<uint64_t> starts_;
  Array<RowSpan> spans_;
  std::vector<uint32_t> host_first_row_;
  std::vector<uint32_t> used_rows_;    // at level 0; ascending
  std::vector<uint64_t> host_starts_;  // of the used rows at level 0, then the total; of all rows at level 1
};

}  // namespace spikehelm::cuda

#pragma once

#include <algorithm>
#include <vector>

#include "engine/cpu/row_format.h"
#include "engine/steering/settings.h"

namespace spikehelm::cpu {

// Finds a source's row in a bundle. The stored memory levels differ only in this structure.
class RowIndex {
 public:
  struct Row {
    uint64_t start = 0;
    uint32_t bytes = 0;  // 0 if the source has no row
    PieceHeader first;   // kept at level 3 only, where it saves a cache miss
  };

  struct SourceRow {
    uint32_t source;
    uint32_t bytes;
  };

  RowIndex() = default;
  // The rows lie back to back in `data`, in order of source.
  RowIndex(MemoryLevel level, uint32_t sources, const std::vector<SourceRow>& rows, const std::byte* data);

  // What the constructor was given.
  std::vector<SourceRow> rows() const;

  Row find(uint32_t source) const {
    switch (level_) {
      case MemoryLevel::starts:
        return {starts_[source], static_cast<uint32_t>(starts_[source + 1] - starts_[source])};
      case MemoryLevel::full:
        return full_[source];
      case MemoryLevel::direct:
        return {starts_[source], lengths_[source]};
      default:
        const size_t image = std::lower_bound(used_.begin(), used_.end(), source) - used_.begin();
        return image < used_.size() && used_[image] == source ? Row{starts_[image], lengths_[image]} : Row{};
    }
  }

  void prefetch(uint32_t source) const {
    if (level_ == MemoryLevel::full) __builtin_prefetch(&full_[source]);
    if (level_ == MemoryLevel::starts || level_ == MemoryLevel::direct) __builtin_prefetch(&starts_[source]);
  }

  uint64_t bytes() const;
  static double predict_bytes(MemoryLevel level, double sources, double used_sources);

 private:
  MemoryLevel level_ = MemoryLevel::searched;
  uint32_t sources_ = 0;
  std::vector<uint32_t> used_;     // level 0: the sources that have an image
  std::vector<uint64_t> starts_;   // level 0: by image; levels 1 and 2: by source
  std::vector<uint32_t> lengths_;  // level 0: by image; level 1: by source
  std::vector<Row> full_;          // level 3: by source
};

}  // namespace spikehelm::cpu

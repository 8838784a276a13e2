#pragma once

#include <algorithm>
#include <vector>

#include "engine/backends/cpu/row_format.h"
#include "engine/protocol/settings.h"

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
        return search(source);
    }
  }

  void prefetch(uint32_t source) const {
    if (level_ == MemoryLevel::full) __builtin_prefetch(&full_[source]);
    if (level_ == MemoryLevel::starts || level_ == MemoryLevel::direct) __builtin_prefetch(&starts_[source]);
  }

  uint64_t bytes() const;
  static double predict_bytes(MemoryLevel level, double sources, double used_sources);

 private:
  // Level 0 keeps only the low bits of each image's source and start. Both ascend, so a short table of where
  // the high bits change gives the rest.
  static constexpr uint32_t kLowSourceBits = 16;

  void make_images(const std::vector<SourceRow>& rows);
  Row search(uint32_t source) const;
  uint32_t image_bytes(size_t image) const { return low_starts_[image + 1] - low_starts_[image]; }

  MemoryLevel level_ = MemoryLevel::searched;
  uint32_t sources_ = 0;
  std::vector<uint16_t> low_sources_;  // level 0: by image
  std::vector<uint32_t> low_starts_;   // level 0: by image
  std::vector<uint32_t> first_image_;  // level 0: by the high bits of a source
  std::vector<uint32_t> carries_;      // level 0: the images at which the starts pass a multiple of 4 GiB
  std::vector<uint64_t> starts_;       // levels 1 and 2: by source
  std::vector<uint32_t> lengths_;      // level 1: by source
  std::vector<Row> full_;              // level 3: by source
};

}  // namespace spikehelm::cpu

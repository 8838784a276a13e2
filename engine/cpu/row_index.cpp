#include "engine/cpu/row_index.h"

#include <numeric>

#include "engine/base/aligned.h"

namespace spikehelm::cpu {

// What has to stay stored at the procedural level takes the index that skips unused sources.
RowIndex::RowIndex(MemoryLevel level, uint32_t sources, const std::vector<SourceRow>& rows,
                   const std::byte* data)
    : level_(level == MemoryLevel::procedural ? MemoryLevel::searched : level), sources_(sources) {
  if (level_ == MemoryLevel::full) {
    full_.resize(sources);
    uint64_t start = 0;
    for (const SourceRow& row : rows) {
      full_[row.source] = {start, row.bytes, read_at<PieceHeader>(data + start)};
      start += row.bytes;
    }
    return;
  }
  if (level_ == MemoryLevel::searched) {
    used_.reserve(rows.size());
    lengths_.reserve(rows.size());
    for (const SourceRow& row : rows) {
      used_.push_back(row.source);
      lengths_.push_back(row.bytes);
    }
  } else {
    lengths_.resize(size_t{sources} + (level_ == MemoryLevel::starts ? 1 : 0));
    for (const SourceRow& row : rows) lengths_[row.source] = row.bytes;
  }
  starts_.resize(lengths_.size());
  std::exclusive_scan(lengths_.begin(), lengths_.end(), starts_.begin(), uint64_t{0});
  if (level_ == MemoryLevel::starts) lengths_ = std::vector<uint32_t>();
}

std::vector<RowIndex::SourceRow> RowIndex::rows() const {
  std::vector<SourceRow> rows;
  if (level_ == MemoryLevel::searched) {
    for (size_t image = 0; image < used_.size(); ++image) rows.push_back({used_[image], lengths_[image]});
    return rows;
  }
  for (uint32_t source = 0; source < sources_; ++source) {
    if (const Row row = find(source); row.bytes > 0) rows.push_back({source, row.bytes});
  }
  return rows;
}

uint64_t RowIndex::bytes() const {
  return bytes_of(used_) + bytes_of(starts_) + bytes_of(lengths_) + bytes_of(full_);
}

double RowIndex::predict_bytes(MemoryLevel level, double sources, double used_sources) {
  switch (level) {
    case MemoryLevel::direct:
      return sources * (sizeof(uint64_t) + sizeof(uint32_t));
    case MemoryLevel::starts:
      return sources * sizeof(uint64_t);
    case MemoryLevel::full:
      return sources * sizeof(Row);
    default:
      return used_sources * (sizeof(uint64_t) + 2 * sizeof(uint32_t));
  }
}

}  // namespace spikehelm::cpu

#include "engine/backends/cpu/row_index.h"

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
    make_images(rows);
    return;
  }
  starts_.resize(size_t{sources} + 1);
  for (const SourceRow& row : rows) starts_[row.source] = row.bytes;
  if (level_ == MemoryLevel::direct) lengths_.assign(starts_.begin(), starts_.end() - 1);
  std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), uint64_t{0});
}

void RowIndex::make_images(const std::vector<SourceRow>& rows) {
  low_sources_.reserve(rows.size());
  low_starts_.reserve(rows.size() + 1);
  first_image_.resize((sources_ >> kLowSourceBits) + 2);
  low_starts_.push_back(0);
  for (const SourceRow& row : rows) {
    ++first_image_[(row.source >> kLowSourceBits) + 1];
    low_sources_.push_back(static_cast<uint16_t>(row.source));
    low_starts_.push_back(low_starts_.back() + row.bytes);
    if (low_starts_.back() < row.bytes) carries_.push_back(low_sources_.size());
  }
  std::partial_sum(first_image_.begin(), first_image_.end(), first_image_.begin());
}

RowIndex::Row RowIndex::search(uint32_t source) const {
  const uint32_t high = source >> kLowSourceBits;
  const auto low = static_cast<uint16_t>(source);
  const auto end = low_sources_.begin() + first_image_[high + 1];
  const auto found = std::lower_bound(low_sources_.begin() + first_image_[high], end, low);
  if (found == end || *found != low) return {};
  const auto image = static_cast<uint32_t>(found - low_sources_.begin());
  const uint64_t carries = std::ranges::upper_bound(carries_, image) - carries_.begin();
  return {carries << 32 | low_starts_[image], image_bytes(image)};
}

std::vector<RowIndex::SourceRow> RowIndex::rows() const {
  std::vector<SourceRow> rows;
  if (level_ == MemoryLevel::searched) {
    rows.reserve(low_sources_.size());
    for (uint32_t high = 0; high + 1 < first_image_.size(); ++high) {
      for (uint32_t image = first_image_[high]; image < first_image_[high + 1]; ++image)
        rows.push_back({high << kLowSourceBits | low_sources_[image], image_bytes(image)});
    }
    return rows;
  }
  for (uint32_t source = 0; source < sources_; ++source) {
    if (const Row row = find(source); row.bytes > 0) rows.push_back({source, row.bytes});
  }
  return rows;
}

uint64_t RowIndex::bytes() const {
  return bytes_of(low_sources_) + bytes_of(low_starts_) + bytes_of(first_image_) + bytes_of(carries_) +
         bytes_of(starts_) + bytes_of(lengths_) + bytes_of(full_);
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
      return used_sources * (sizeof(uint16_t) + sizeof(uint32_t)) +
             sources / (1 << kLowSourceBits) * sizeof(uint32_t);
  }
}

}  // namespace spikehelm::cpu

#include "ui/store/step_history.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spikehelm::ui {

size_t StepHistory::Piece::bytes() const {
  return sizeof(Piece) + counts.size() * sizeof(Count) + starts.size() * sizeof(uint32_t);
}

void StepHistory::add(const Frame& frame) {
  Piece piece{std::llround(frame.begin_ms / dt_ms_), std::llround(frame.end_ms / dt_ms_),
              std::vector<Count>(frame.step_counts.size()), std::vector<uint32_t>(areas_ + 2)};
  const uint64_t steps = static_cast<uint64_t>(piece.end) - piece.begin, cells = steps * areas_;
  if (cells == 0 || steps > UINT32_MAX) return;
  for (const uint64_t entry : frame.step_counts) ++piece.starts[entry % cells / steps + 2];
  std::partial_sum(piece.starts.begin(), piece.starts.end(), piece.starts.begin());
  for (const uint64_t entry : frame.step_counts) {
    piece.counts[piece.starts[entry % cells / steps + 1]++] = {static_cast<uint32_t>(entry % steps),
                                                               static_cast<uint32_t>(entry / cells)};
  }
  bytes_ += piece.bytes();
  pieces_.push_back(std::move(piece));
  for (; pieces_.size() > 1 && bytes_ > most_bytes_; pieces_.pop_front()) bytes_ -= pieces_.front().bytes();
}

StepCounts StepHistory::counts(std::optional<uint32_t> area, TimeRange range, size_t most) const {
  const auto stop = std::ranges::partition_point(
      pieces_, [&](const Piece& piece) { return (piece.begin + 0.5) * dt_ms_ < range.to_ms; });
  if (stop == pieces_.begin()) return {};
  auto piece = stop - 1;
  const int64_t end = std::llround(std::min<double>(piece->end, range.to_ms / dt_ms_));
  int64_t begin = std::max<int64_t>(std::llround(range.from_ms / dt_ms_), end - static_cast<int64_t>(most));
  while (piece != pieces_.begin() && piece->begin > begin && (piece - 1)->end == piece->begin) --piece;
  begin = std::max(begin, piece->begin);
  if (begin >= end) return {};

  StepCounts found{{begin * dt_ms_, end * dt_ms_}, std::vector<double>(end - begin)};
  for (; piece != stop; ++piece) {
    for (size_t i = piece->starts[area.value_or(0)]; i < piece->starts[area ? *area + 1 : areas_]; ++i) {
      const int64_t step = piece->begin + piece->counts[i].step;
      if (step >= begin && step < end) found.spikes[step - begin] += piece->counts[i].spikes;
    }
  }
  return found;
}

}  // namespace spikehelm::ui

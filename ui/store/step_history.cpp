#include "ui/store/step_history.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spikehelm::ui {

void StepHistory::add(const Frame& frame) {
  Piece piece{std::llround(frame.begin_ms / dt_ms_), std::llround(frame.end_ms / dt_ms_),
              std::vector<Count>(frame.step_counts.size()), std::vector<uint32_t>(areas_ + 2)};
  const uint64_t steps = static_cast<uint64_t>(piece.end) - piece.begin, cells = steps * areas_;
  if (cells == 0 || steps > UINT32_MAX) return;
  // This is a counting sort by area.
  for (const uint64_t entry : frame.step_counts) ++piece.starts[entry % cells / steps + 2];
  std::partial_sum(piece.starts.begin(), piece.starts.end(), piece.starts.begin());
  for (const uint64_t entry : frame.step_counts) {
    const uint64_t cell = entry % cells;
    piece.counts[piece.starts[cell / steps + 1]++] = {static_cast<uint32_t>(cell % steps),
                                                      static_cast<uint32_t>(entry / cells)};
  }
  const size_t bytes = heapBytes(piece.counts, piece.starts);
  pieces_.push(std::move(piece), bytes);
}

void StepHistory::cutAt(double time_ms) {
  pieces_.dropNewestWhile([&](const Piece& piece) { return (piece.end - 0.5) * dt_ms_ > time_ms; });
}

StepCounts StepHistory::counts(std::optional<uint32_t> area, TimeRange range, size_t most) const {
  const std::deque<Piece>& pieces = pieces_.items();
  const auto stop = std::ranges::partition_point(
      pieces, [&](const Piece& piece) { return (piece.begin + 0.5) * dt_ms_ < range.to_ms; });
  if (stop == pieces.begin()) return {};
  auto piece = stop - 1;
  const int64_t end = std::llround(std::min<double>(piece->end, range.to_ms / dt_ms_));
  int64_t begin = std::max<int64_t>(std::llround(range.from_ms / dt_ms_), end - static_cast<int64_t>(most));
  while (piece != pieces.begin() && piece->begin > begin && (piece - 1)->end == piece->begin) --piece;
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

#include "ui/store/sheet_history.h"

#include <algorithm>

namespace spikehelm::ui {
namespace {

size_t countActive(std::span<const uint32_t> counts) {
  return counts.size() - std::ranges::count(counts, 0U);
}

}  // namespace

SheetCells cellsOfSheet(const RunInfo& run, size_t sheet) {
  SheetCells cells;
  for (const SheetInfo& each : std::span(run.sheets).first(sheet + 1))
    cells = {cells.first + cells.count, size_t{each.columns} * each.rows};
  return cells;
}

std::span<const SheetSpan::Count> SheetSpan::countsOf(SheetCells cells) const {
  const auto from = [&](size_t cell) { return std::ranges::lower_bound(counts, cell, {}, &Count::cell); };
  return {from(cells.first), from(cells.first + cells.count)};
}

size_t SheetHistory::bytesFor(const Frame& frame) {
  return frame.sheet_span_ends.size() * sizeof(SheetSpan) +
         countActive(frame.sheet_counts) * sizeof(SheetSpan::Count);
}

void SheetHistory::add(const Frame& frame) {
  if (frame.sheet_counts.size() != frame.sheet_span_ends.size() * cells_) return;
  double from_ms = frame.begin_ms;
  for (size_t i = 0; i < frame.sheet_span_ends.size(); ++i) {
    const double to_ms = std::min(frame.begin_ms + frame.sheet_span_ends[i] * dt_ms_, frame.end_ms);
    if (to_ms <= from_ms) continue;
    const auto counts = std::span(frame.sheet_counts).subspan(i * cells_, cells_);
    SheetSpan span{{std::exchange(from_ms, to_ms), to_ms}, {}};
    span.counts.reserve(countActive(counts));
    for (uint32_t cell = 0; cell < counts.size(); ++cell) {
      if (counts[cell] > 0) span.counts.push_back({cell, counts[cell]});
    }
    const size_t bytes = heapBytes(span.counts);
    spans_.push(std::move(span), bytes);
  }
}

void SheetHistory::cutAt(double time_ms) {
  spans_.dropNewestWhile([&](const SheetSpan& span) { return span.time.to_ms > time_ms + dt_ms_ / 2; });
}

}  // namespace spikehelm::ui

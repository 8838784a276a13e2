#include "app/view/recording_index.h"

#include "engine/base/error.h"

namespace spikehelm::view {
namespace {

constexpr uint64_t kLeastWeight = 16 << 10;  // even an empty frame takes time to decode

uint64_t weightOf(const Frame& frame, const RunInfo& run) {
  const uint64_t bins = frame.spike_counts.size() / std::max<size_t>(run.populations.size(), 1);
  const uint64_t rates =
      bins * (sizeof(ui::Sample) + (run.areas.size() + run.populations.size()) * sizeof(double));
  const uint64_t others =
      sizeof frame + ui::heapBytes(frame.diagnosis, frame.ranks, frame.tiles, frame.traffic,
                                   frame.instructions, frame.dependencies, frame.raster, frame.probes,
                                   frame.potentials, frame.step_counts, frame.edits);
  const uint64_t weights = frame.weights.size() * sizeof(ui::Weights);
  return std::max({kLeastWeight, rates, others + weights + ui::SheetHistory::bytesFor(frame)});
}

}  // namespace

void RecordingIndex::add(uint64_t offset, const Frame& frame, const RunInfo& run) {
  if (const auto restart_ms = ui::restartOf(frame, std::exchange(branches_, frame.branches.size()))) {
    while (!places_.empty() && places_.back().end_ms > *restart_ms + run.dt_ms / 2) places_.pop_back();
  }
  const double last_ms = places_.empty() ? 0 : places_.back().end_ms;
  if (frame.begin_ms < last_ms - run.dt_ms / 2 || frame.end_ms < last_ms) return;
  if (frame.end_ms == frame.begin_ms && frame.instructions.empty()) return;
  places_.push_back({offset, frame.end_ms, weightBefore(size()) + weightOf(frame, run)});
}

FrameSpan RecordingIndex::spanOf(ui::TimeRange range, size_t before, size_t after) const {
  if (places_.empty()) return {};
  const auto frameAt = [&](double time_ms) {
    const size_t frame = std::ranges::lower_bound(places_, time_ms, {}, &Place::end_ms) - places_.begin();
    return std::min(frame, size() - 1);
  };
  const size_t first = frameAt(range.from_ms);
  return {first - std::min(first, before), std::min(frameAt(range.to_ms) + 1 + after, size())};
}

std::shared_ptr<const Frame> RecordingIndex::read(RecordingReader& reader, size_t frame) const {
  reader.seek(places_[frame].offset);
  std::optional<Frame> found = reader.next();
  if (!found || found->end_ms != places_[frame].end_ms)
    refuse("the recording has changed since it was opened");
  return std::make_shared<const Frame>(std::move(*found));
}

void ExcerptReader::request(FrameSpan wanted) {
  if (wanted.first < held_.first || wanted.first > held_.end) {
    history_.reset();
    held_ = {wanted.first, wanted.first};
  }
  goal_ = wanted.end;
}

void ExcerptReader::drop() {
  history_.reset();
  held_ = {};
  goal_ = 0;
}

void ExcerptReader::readUntil(QDeadlineTimer deadline) {
  while (!isComplete()) {
    std::shared_ptr<const Frame> frame = index_.read(reader_, held_.end);
    if (!history_) {
      ui::HistoryLimits limits = ui::HistoryLimits::each(most_weight_);
      limits.summary_bytes = limits.outcomes = 0;  // the session's own history has those of the whole run
      history_ = std::make_shared<ui::History>(reader_.run(), limits);
    }
    history_->add(std::move(frame));
    ++held_.end;
    while (!fits(held_)) ++held_.first;
    if (deadline.hasExpired()) return;
  }
}

}  // namespace spikehelm::view

#include "app/view/recording_index.h"

#include "engine/base/error.h"

namespace spikehelm::view {
namespace {

constexpr uint64_t kLeastWeight = 16 << 10;  // even an empty frame takes time to decode
constexpr uint64_t kBinOverhead = 64;

template <class T>
uint64_t bytesOf(const std::vector<T>& values) {
  return values.size() * sizeof(T);
}

uint64_t weightOf(const Frame& frame, const RunInfo& run) {
  const uint64_t bins = frame.spike_counts.size() / std::max<size_t>(run.populations.size(), 1);
  const uint64_t spikes =
      bytesOf(frame.spike_counts) + bins * (kBinOverhead + run.areas.size() * sizeof(uint64_t));
  const uint64_t work = sizeof frame + frame.diagnosis.size() + bytesOf(frame.ranks) + bytesOf(frame.tiles) +
                        bytesOf(frame.traffic);
  const uint64_t traces = 2 * (bytesOf(frame.instructions) + bytesOf(frame.dependencies));  // as vectors grow
  const uint64_t neurons =
      bytesOf(frame.raster) + bytesOf(frame.probes) + bytesOf(frame.potentials) + bytesOf(frame.step_counts);
  return std::max(kLeastWeight, spikes + work + traces + neurons);
}

}  // namespace

void RecordingIndex::add(uint64_t offset, const Frame& frame, const RunInfo& run) {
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

void Stretch::aim(FrameSpan wanted) {
  if (wanted.first < held_.first || wanted.first > held_.end) {
    history_.reset();
    held_ = {wanted.first, wanted.first};
  }
  goal_ = wanted.end;
}

void Stretch::drop() {
  history_.reset();
  held_ = {};
  goal_ = 0;
}

void Stretch::readUntil(QDeadlineTimer deadline) {
  while (!isComplete()) {
    std::shared_ptr<const Frame> frame = index_.read(reader_, held_.end);
    if (!history_) {
      history_ = std::make_shared<ui::History>(reader_.run(), ui::HistoryLimits{.bin_bytes = most_weight_,
                                                                                .frame_bytes = most_weight_,
                                                                                .outcomes = 0,
                                                                                .load_bytes = most_weight_,
                                                                                .trace_bytes = most_weight_,
                                                                                .neuron_bytes = most_weight_,
                                                                                .summary_bytes = 0,
                                                                                .step_bytes = most_weight_});
    }
    history_->add(std::move(frame));
    ++held_.end;
    while (!fits(held_)) ++held_.first;
    if (deadline.hasExpired()) return;
  }
}

}  // namespace spikehelm::view

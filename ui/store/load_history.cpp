#include "ui/store/load_history.h"

#include <array>

#include "engine/protocol/busiest.h"

namespace spikehelm::ui {
namespace {

constexpr size_t kPhases = 5;
constexpr size_t kFewestSlices = 4, kMostSlices = 4096;

// In the order of Phase.
std::array<double, kPhases> secondsOf(const RankSample& rank) {
  return {rank.useful_s(), rank.update_s, rank.deliver_s, std::max(0.0, rank.exchange_s - rank.wait_s),
          rank.wait_s};
}

// As in the engine's diagnosis, time that a speed limit holds back counts as no loss.
double chargedWallSeconds(const Frame& frame, double workers) {
  if (!(frame.speed_limit > 0)) return frame.wall_s;
  const RankSample& pacer = frame.ranks.front();
  return std::min(pacer.useful_s() / workers + pacer.exchange_s + pacer.telemetry_s, frame.wall_s);
}

}  // namespace

LoadHistory::LoadHistory(const RunInfo& run, size_t most_bytes)
    : ranks_(run.ranks),
      most_slices_(std::clamp(most_bytes / bytesPerSlice(), kFewestSlices, kMostSlices)),
      workers_(run.backend.starts_with("cuda") ? 1 : std::max(run.threads, 1U)),
      least_ms_(run.dt_ms / 1000) {}

size_t LoadHistory::bytesPerSlice() const { return sizeof(Slice) + kPhases * ranks_ * sizeof(float); }

void LoadHistory::add(const Frame& frame) {
  Slice slice{
      {frame.begin_ms, frame.end_ms},      chargedWallSeconds(frame, workers_), 0, busiest_seconds(frame), 1,
      std::vector<float>(kPhases * ranks_)};
  const double model_s = slice.range.length() / 1000;
  for (size_t rank = 0; rank < ranks_; ++rank) {
    const auto seconds = secondsOf(frame.ranks[rank]);
    slice.mean_s += frame.ranks[rank].useful_s() / ranks_;
    for (size_t phase = 0; phase < kPhases; ++phase)
      slice.peaks[phase * ranks_ + rank] = static_cast<float>(seconds[phase] / model_s);
  }
  if (slices_.size() == most_slices_) mergeTwoOldSlices();
  slices_.push_back(std::move(slice));
}

// The newer half stays as it came. In the older half the finest pair goes, so that it coarsens evenly.
void LoadHistory::mergeTwoOldSlices() {
  const auto frames = [&](size_t first) { return slices_[first].frames + slices_[first + 1].frames; };
  size_t finest = 0;
  for (size_t first = 1; first + 1 < slices_.size() / 2; ++first) {
    if (frames(first) < frames(finest)) finest = first;
  }
  Slice& kept = slices_[finest];
  const Slice& next = slices_[finest + 1];
  kept.range.to_ms = next.range.to_ms;
  kept.wall_s += next.wall_s;
  kept.frames += next.frames;
  kept.mean_s += next.mean_s;
  kept.busiest_s += next.busiest_s;
  for (size_t i = 0; i < kept.peaks.size(); ++i) kept.peaks[i] = std::max(kept.peaks[i], next.peaks[i]);
  slices_.erase(slices_.begin() + static_cast<ptrdiff_t>(finest) + 1);
}

std::optional<double> LoadHistory::beginMs() const {
  return slices_.empty() ? std::nullopt : std::optional(slices_.front().range.from_ms);
}

std::span<const LoadHistory::Slice> LoadHistory::slicesIn(TimeRange range) const {
  const auto first = std::partition_point(slices_.begin(), slices_.end(), [&](const Slice& slice) {
    return slice.range.to_ms <= range.from_ms + least_ms_;
  });
  return {first, std::partition_point(first, slices_.end(), [&](const Slice& slice) {
            return slice.range.from_ms < range.to_ms - least_ms_;
          })};
}

std::vector<double> LoadHistory::peaks(Phase phase, TimeRange range) const {
  std::vector<double> most;
  for (const Slice& slice : slicesIn(range)) {
    most.resize(ranks_);
    const float* values = &slice.peaks[static_cast<size_t>(phase) * ranks_];
    for (size_t rank = 0; rank < ranks_; ++rank) most[rank] = std::max<double>(most[rank], values[rank]);
  }
  return most;
}

std::optional<Efficiency> LoadHistory::efficiency(TimeRange range) const {
  double wall_s = 0, mean_s = 0, most_s = 0;
  for (const Slice& slice : slicesIn(range)) {
    const double share = overlap(slice.range, range) / slice.range.length();
    wall_s += share * slice.wall_s;
    mean_s += share * slice.mean_s;
    most_s += share * slice.busiest_s;
  }
  if (!(most_s > 0 && wall_s > 0)) return std::nullopt;
  // Useful time is scaled up from a sample of the windows, so it can come out above the wall time.
  return Efficiency{mean_s / most_s, std::min(1.0, most_s / workers_ / wall_s)};
}

}  // namespace spikehelm::ui

#include "ui/store/summary.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "engine/protocol/busiest.h"

namespace spikehelm::ui {
namespace {

constexpr size_t kModelMs = 0, kWallS = 1, kBusiestS = 2, kFirstRank = 3;
constexpr size_t kFewestBuckets = 20, kMostBuckets = 20'000;
constexpr uint64_t kWidening =
    10;  // a plot's columns are 1, 2 or 5 times a power of ten, so none cuts a bucket

}  // namespace

std::optional<double> Work::balance() const {
  if (!(busiest_s > 0)) return std::nullopt;
  return std::accumulate(useful_s.begin(), useful_s.end(), 0.0) / useful_s.size() / busiest_s;
}

size_t Work::busiestRank() const {
  return std::max_element(useful_s.begin(), useful_s.end()) - useful_s.begin();
}

Summary::Summary(const RunInfo& run, size_t most_bytes)
    : bin_ms_(run.bin_ms),
      first_area_(kFirstRank + run.ranks),
      first_population_(first_area_ + run.areas.size()),
      columns_(first_population_ + run.populations.size()),
      most_buckets_(
          most_bytes == 0 ? 0 : std::clamp(most_bytes / bytesPerBucket(), kFewestBuckets, kMostBuckets)) {}

void Summary::add(const Frame& frame, const RunInfo& run) {
  if (most_buckets_ == 0 || !(frame.end_ms / bin_ms_ < 1e17)) return;
  const TimeRange whole{frame.begin_ms, frame.end_ms};
  while (static_cast<double>(buckets_.size()) + whole.length() / bucketMs() + 2 > most_buckets_) widen();

  const size_t populations = run.populations.size();
  const size_t rows = populations == 0 ? 0 : frame.spike_counts.size() / populations;
  size_t row = 0;
  const double width = bucketMs();
  for (auto index = static_cast<uint64_t>(whole.from_ms / width); index * width < whole.to_ms; ++index) {
    const double covered_ms = overlap({index * width, (index + 1) * width}, whole);
    if (covered_ms < run.dt_ms / 2 || (!buckets_.empty() && index < buckets_.back().index)) continue;
    std::vector<double>& sums = sumsOf(index);
    const double share = covered_ms / whole.length();
    sums[kModelMs] += covered_ms;
    sums[kWallS] += share * frame.wall_s;
    sums[kBusiestS] += share * busiest_seconds(frame);
    for (size_t rank = 0; rank < run.ranks; ++rank)
      sums[kFirstRank + rank] += share * frame.ranks[rank].useful_s();
    for (; row < rows && (frame.first_bin + row) / bins_per_bucket_ <= index; ++row) {
      for (size_t population = 0; population < populations; ++population) {
        const uint32_t count = frame.spike_counts[row * populations + population];
        sums[first_population_ + population] += count;
        sums[first_area_ + run.populations[population].area] += count;
      }
    }
  }
}

std::vector<double>& Summary::sumsOf(uint64_t index) {
  if (buckets_.empty() || buckets_.back().index != index)
    buckets_.push_back({index, std::vector<double>(columns_)});
  return buckets_.back().sums;
}

void Summary::widen() {
  bins_per_bucket_ *= kWidening;
  for (std::deque<Bucket> narrow = std::exchange(buckets_, {}); !narrow.empty(); narrow.pop_front()) {
    std::vector<double>& sums = sumsOf(narrow.front().index / kWidening);
    for (size_t column = 0; column < columns_; ++column) sums[column] += narrow.front().sums[column];
  }
}

std::vector<double> Summary::total(TimeRange range, size_t first_column, size_t columns) const {
  const auto middle = [width = bucketMs()](const Bucket& bucket) { return (bucket.index + 0.5) * width; };
  std::vector<double> sums(columns);
  auto bucket = std::partition_point(buckets_.begin(), buckets_.end(),
                                     [&](const Bucket& b) { return middle(b) <= range.from_ms; });
  for (; bucket != buckets_.end() && middle(*bucket) <= range.to_ms; ++bucket) {
    for (size_t i = 0; i < columns; ++i) sums[i] += bucket->sums[first_column + i];
  }
  return sums;
}

std::vector<double> Summary::rates(Grouping grouping, TimeRange range, const RunInfo& run) const {
  const double seconds = total(range, kModelMs, 1).front() / 1000;
  if (!(seconds > 0)) return {};
  const bool by_area = grouping == Grouping::areas;
  std::vector<double> sums = by_area ? total(range, first_area_, run.areas.size())
                                     : total(range, first_population_, run.populations.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    const uint64_t neurons = by_area ? run.areas[i].neurons : run.populations[i].neurons;
    sums[i] = neurons > 0 ? sums[i] / neurons / seconds : NAN;
  }
  return sums;
}

Work Summary::work(TimeRange range) const {
  const std::vector<double> sums = total(range, 0, first_area_);
  return {sums[kModelMs], sums[kWallS], {sums.begin() + kFirstRank, sums.end()}, sums[kBusiestS]};
}

}  // namespace spikehelm::ui

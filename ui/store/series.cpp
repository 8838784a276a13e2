#include "ui/store/series.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace spikehelm::ui {
namespace {

using enum Metric::Statistic;

constexpr size_t kFewestBuckets = 20, kMostBuckets = 20'000;
// A plot's columns are 1, 2 or 5 times a power of ten bins wide, so none cuts a bucket.
constexpr double kWidening = 10;
constexpr size_t kDetailPerSeams = 4;

void combine(Metric::Statistic statistic, double* sums, const double* more, size_t rows, double share) {
  if (statistic == peak_rate) {
    for (size_t row = 0; row < rows; ++row) sums[row] = std::max(sums[row], more[row]);
  } else {
    for (size_t row = 0; row < rows; ++row) sums[row] += share * more[row];
  }
}

bool inOneCell(TimeRange a, TimeRange b, double cell_ms) {
  return std::floor(a.middle() / cell_ms) == std::floor(b.middle() / cell_ms);
}

}  // namespace

Sample Series::total(TimeRange range) const {
  Sample sum{range, 0, std::vector<double>(metric.rowCount(run))};
  for (const Sample& sample : overlapping(samples, range)) {
    double share = 1;
    if (metric.sampling == Metric::Sampling::per_bin) {
      const double middle_ms = sample.time.middle();
      if (sample.model_ms < shortest_ms || middle_ms <= range.from_ms || middle_ms > range.to_ms) continue;
    } else {
      const double shared_ms = intersection(sample.time, range).length();
      if (shared_ms < run.dt_ms / 1000) continue;  // a neighbour, which overlaps only by rounding
      share = shared_ms / sample.time.length();
    }
    sum.model_ms += share * sample.model_ms;
    combine(metric.statistic, sum.values.data(), sample.values.data() + first_row, sum.values.size(), share);
  }
  return sum;
}

std::vector<double> Series::over(TimeRange range) const {
  Sample sum = total(range);
  if (!(sum.model_ms > 0)) return {};
  for (size_t row = 0; row < sum.values.size() && metric.statistic != peak_rate; ++row) {
    uint64_t neurons = 1;
    if (metric.statistic == rate_per_neuron)
      neurons = metric.rows == Metric::Rows::areas ? run.areas[row].neurons : run.populations[row].neurons;
    sum.values[row] = neurons > 0 ? sum.values[row] / (neurons * sum.model_ms / 1000) : NAN;
  }
  return std::move(sum.values);
}

SeriesStore::SeriesStore(const RunInfo& run, Metric::Sampling sampling, size_t detail_bytes,
                         size_t summary_bytes)
    : sampling_(sampling),
      bucket_ms_(run.bin_ms),
      detail_(detail_bytes),
      seams_(summary_bytes > 0 ? detail_bytes / kDetailPerSeams : 0) {
  for (const Metric* metric : Metric::all()) {
    if (metric->sampling == sampling)
      width_ += columns_.emplace_back(Column{metric, width_, metric->rowCount(run)}).rows;
  }
  if (summary_bytes > 0)
    most_buckets_ = std::clamp(summary_bytes / bytesPerSample(), kFewestBuckets, kMostBuckets);
}

void SeriesStore::add(const RunInfo& run, const Frame& frame) {
  const TimeRange whole{frame.begin_ms, frame.end_ms};
  if (sampling_ == Metric::Sampling::per_frame) {
    Sample sample = read(run, frame, 0, whole, whole.length());
    summarize(sample, run.dt_ms / 1000);
    return detail_.push(std::move(sample), width_ * sizeof(double));
  }
  const size_t bins = run.populations.empty() ? 0 : frame.spike_counts.size() / run.populations.size();
  for (size_t bin = 0; bin < bins; ++bin) {
    const uint64_t index = frame.first_bin + bin;
    const TimeRange time = intersection({index * run.bin_ms, (index + 1) * run.bin_ms}, whole);
    if (time.length() < run.dt_ms / 2) continue;
    // Its length is taken in whole steps, as differences of large times are imprecise.
    Sample sample = read(run, frame, bin, time, std::round(time.length() / run.dt_ms) * run.dt_ms);
    summarize(sample, run.dt_ms / 1000);
    if (!detail_.items().empty() && inOneCell(detail_.newest().time, time, run.bin_ms)) {
      if (hasSummary()) seams_.push(detail_.newest(), width_ * sizeof(double));
      merge(detail_.newest(), sample, time);  // two frames share this bin
    } else {
      detail_.push(std::move(sample), width_ * sizeof(double));
    }
  }
}

void SeriesStore::cutAt(const RunInfo& run, double time_ms) {
  const double slack_ms = run.dt_ms / 2;
  const auto is_later = [&](const Sample& sample) { return sample.time.to_ms > time_ms + slack_ms; };
  detail_.dropNewestWhile(is_later);
  seams_.dropNewestWhile(is_later);
  seams_.dropNewestWhile([&](const Sample& seam) {
    if (seam.time.to_ms < time_ms - slack_ms) return false;
    detail_.push(seam, width_ * sizeof(double));
    return true;
  });

  // A bucket may end at a fraction of a step, as it takes its share of a frame.
  const double least_ms = run.dt_ms / 1000;
  TimeRange split{time_ms, time_ms};
  for (; !buckets_.empty() && buckets_.back().time.to_ms > time_ms + least_ms; buckets_.pop_back())
    split.from_ms = std::min(split.from_ms, buckets_.back().time.from_ms);
  for (const Sample& sample : overlapping(detail_.items(), split)) {
    if (const TimeRange part = intersection(sample.time, split); part.length() > least_ms)
      addToBucket(sample, part);
  }
}

// Values are stored so that samples combine by a sum or a maximum alone.
Sample SeriesStore::read(const RunInfo& run, const Frame& frame, size_t bin, TimeRange time,
                         double model_ms) {
  Sample sample{time, model_ms, detail_.makeRoom().values};
  sample.values.assign(width_, 0);
  for (const auto& [metric, first_row, rows] : columns_) {
    const std::span values = std::span(sample.values).subspan(first_row, rows);
    metric->read(run, frame, bin, values);
    if (metric->statistic != peak_rate && metric->statistic != mean) continue;
    for (double& value : values) value *= metric->statistic == mean ? model_ms / 1000 : 1000 / model_ms;
  }
  return sample;
}

void SeriesStore::merge(Sample& sum, const Sample& more, TimeRange part) const {
  const double share = part.length() / more.time.length();
  sum.time.to_ms = part.to_ms;
  sum.model_ms += share * more.model_ms;
  for (const auto& [metric, first_row, rows] : columns_)
    combine(metric->statistic, sum.values.data() + first_row, more.values.data() + first_row, rows, share);
}

void SeriesStore::summarize(const Sample& sample, double least_ms) {
  if (!hasSummary()) return;
  // A damaged recording may claim times at which a double cannot count the buckets.
  while (buckets_.size() + sample.time.length() / bucket_ms_ + 2 > most_buckets_ ||
         sample.time.to_ms / bucket_ms_ > 1e15) {
    bucket_ms_ *= kWidening;
    for (std::deque<Sample> narrow = std::exchange(buckets_, {}); !narrow.empty(); narrow.pop_front())
      addToBucket(narrow.front(), narrow.front().time);
  }
  for (auto index = static_cast<uint64_t>(sample.time.from_ms / bucket_ms_);
       index * bucket_ms_ < sample.time.to_ms; ++index) {
    const TimeRange part = intersection({index * bucket_ms_, (index + 1) * bucket_ms_}, sample.time);
    if (part.length() > least_ms) addToBucket(sample, part);
  }
}

void SeriesStore::addToBucket(const Sample& sample, TimeRange part) {
  if (buckets_.empty() || !inOneCell(buckets_.back().time, part, bucket_ms_))
    buckets_.push_back({part, 0, std::vector<double>(width_)});
  merge(buckets_.back(), sample, part);
}

Sample SeriesStore::newestTotals() const {
  const Sample& newest = samples().back();
  Sample totals{newest.time, newest.model_ms, std::vector<double>(Metric::all().size())};
  for (const auto& [metric, first_row, rows] : columns_) {
    const double* first = newest.values.data() + first_row;
    totals.values[metric->index] = std::accumulate(first, first + rows, 0.0);
  }
  return totals;
}

size_t SeriesStore::firstRowOf(const Metric& metric) const {
  return std::ranges::find(columns_, &metric, &Column::metric)->first_row;
}

Series SeriesStore::detail(const RunInfo& run, const Metric& metric) const {
  return {run, metric, detail_.items(), firstRowOf(metric), run.bin_ms, run.bin_ms - run.dt_ms / 2};
}

Series SeriesStore::summary(const RunInfo& run, const Metric& metric) const {
  return {run, metric, buckets_, firstRowOf(metric), bucket_ms_, 0};
}

}  // namespace spikehelm::ui

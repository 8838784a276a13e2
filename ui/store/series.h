// The values of metrics over model time, in bounded memory.
#pragma once

#include "ui/store/bounded_log.h"
#include "ui/store/metric.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

// The rows of several metrics side by side, for one frame, one bin or one bucket of a summary.
struct Sample {
  TimeRange time;
  double model_ms = 0;  // how much of that time the frames covered
  std::vector<double> values;
};

// A view of one metric's samples. It is valid until its history next changes.
struct Series {
  const RunInfo& run;
  const Metric& metric;
  const std::deque<Sample>& samples;
  size_t first_row;      // in Sample::values
  double resolution_ms;  // values are exact for ranges that begin and end at multiples of this
  double shortest_ms;    // a shorter sample is an incomplete bin, and is left out

  // The metric's rows before they are divided by time. A sample that the range cuts counts in proportion, but
  // spike counts cannot be split, so a bin counts whole if its middle is in the range.
  Sample total(TimeRange range) const;

  // By row, in the metric's unit. It is empty where nothing is known, and NaN for a row without neurons.
  std::vector<double> over(TimeRange range) const;
};

// Keeps all metrics of one sampling twice. The detail has the newest samples as they came. The summary has
// the whole run, in buckets that widen tenfold whenever they outgrow their budget; its sums and peaks stay
// exact.
class SeriesStore {
 public:
  SeriesStore(const RunInfo& run, Metric::Sampling sampling, size_t detail_bytes, size_t summary_bytes);

  void add(const RunInfo& run, const Frame& frame);  // time must have passed in it, after the frame before

  // Forgets all after the end of an earlier frame. A bin or a bucket that this splits keeps its first part
  // only if the detail still has that.
  void cutAt(const RunInfo& run, double time_ms);

  Series detail(const RunInfo& run, const Metric& metric) const;
  Series summary(const RunInfo& run, const Metric& metric) const;
  const std::deque<Sample>& samples() const { return detail_.items(); }
  Sample newestTotals() const;  // by Metric::index, each summed over its rows; there must be a sample
  bool hasSummary() const { return most_buckets_ > 0; }
  size_t bytes() const { return detail_.bytes() + seams_.bytes() + buckets_.size() * bytesPerSample(); }

 private:
  struct Column {
    const Metric* metric;
    size_t first_row, rows;
  };

  size_t bytesPerSample() const { return sizeof(Sample) + width_ * sizeof(double); }
  size_t firstRowOf(const Metric& metric) const;
  Sample read(const RunInfo& run, const Frame& frame, size_t bin, TimeRange time, double model_ms);
  void merge(Sample& sum, const Sample& more, TimeRange part) const;
  void summarize(const Sample& sample, double least_ms);
  void addToBucket(const Sample& sample, TimeRange part);

  Metric::Sampling sampling_;
  std::vector<Column> columns_;
  size_t width_ = 0, most_buckets_ = 0;
  double bucket_ms_;
  BoundedLog<Sample> detail_;
  BoundedLog<Sample> seams_;  // the bins that a frame's end split, as they were at that time
  std::deque<Sample> buckets_;
};

}  // namespace spikehelm::ui

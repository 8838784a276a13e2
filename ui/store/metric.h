#pragma once

#include <QString>
#include <functional>
#include <span>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

// A quantity that is read from frames. Defining one as a constant outside any function is all it takes: every
// History then keeps its series.
struct Metric {
  enum class Rows { one, ranks, areas, populations };  // what it has a value for
  enum class Sampling { per_frame, per_bin };          // the bins are those of Frame::spike_counts

  // How the samples in a range of time make one value.
  enum class Statistic {
    rate,             // their sum per model second
    rate_per_neuron,  // the same, over the neurons of the row's area or population
    peak_rate,        // the highest rate of any one sample
    mean              // weighted by model time; for a level such as memory in use
  };

  // Fills in one sample's rows, which start at zero. `bin` counts from the frame's first.
  using Read = std::function<void(const RunInfo&, const Frame&, size_t bin, std::span<double> rows)>;

  Metric(QString title, QString units, Statistic kind, Rows per, Sampling sampled, Read reader);
  // Short forms for one value in each frame, and for one for each rank.
  Metric(QString title, QString units, Statistic kind, double (*of_frame)(const RunInfo&, const Frame&));
  Metric(QString title, QString units, Statistic kind, std::function<double(const RankSample&)> of_rank);
  Metric(const Metric&) = delete;

  static const std::vector<const Metric*>& all();
  size_t rowCount(const RunInfo& run) const;

  QString name, unit;
  Statistic statistic;
  Rows rows;
  Sampling sampling;
  Read read;
  size_t index;  // its place in all()
};

}  // namespace spikehelm::ui

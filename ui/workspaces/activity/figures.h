// The 2D figures that only the Activity workspace shows.
#pragma once

#include "ui/plot/activity/figures.h"

namespace spikehelm::ui::activity {

// rate_figures.cpp: from the counts of all spikes.

// The rates of some groups in consecutive bins.
struct RateSeries {
  TimeRange time;
  std::vector<Signal> groups;
};

// The last unbroken run of whole bins in the range, `most` at most. `bin_ms` is a multiple of the run's.
RateSeries rateSeries(const History& history, Grouping grouping, size_t groups, TimeRange range,
                      double bin_ms, size_t most);

ColorScale rateScale(std::span<const double> rates);
Plot rateMap(const LayerTable& table, std::span<const double> rates, const ColorScale& scale);
CaptionedPlot correlationMatrix(const History& history, TimeRange range);

// statistics_figures.cpp: from the trains of the sampled neurons.

struct TrainSample {
  TimeRange time;                          // the last unbroken stretch of the range
  std::vector<std::vector<Train>> trains;  // by population of the scope, then neuron
  std::vector<double> weights;             // by population: the neurons that each train stands for
  QString why_empty;                       // why there are no trains, if so
};

TrainSample sampleTrains(const History& history, const Scope& scope, TimeRange range);
CaptionedPlot rateDistribution(const TrainSample& sample, const Scope& scope, double last_top);
CaptionedPlot intervalDistribution(const TrainSample& sample, const Scope& scope, double last_top);
CaptionedPlot variationDistribution(const TrainSample& sample, const Scope& scope, double last_top);
CaptionedPlot synchronyBars(const TrainSample& sample, const Scope& scope, double last_top);

// response_figures.cpp

struct ResponseFigures {
  CaptionedPlot latencies, course;
  std::vector<uint32_t> groups;  // of their rows, from the top; areas, or the populations of a lone area
};

// For the last stimulus up to `now_ms`.
ResponseFigures responseFigures(const History& history, double now_ms);

}  // namespace spikehelm::ui::activity

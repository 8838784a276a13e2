// The 2D figures of the Activity workspace, made from the history. A `last_top` is the top of the figure's
// last y axis, which it keeps if it can.
#pragma once

#include "ui/plot/plot.h"
#include "ui/store/history.h"
#include "ui/workspaces/activity/layers.h"
#include "ui/workspaces/activity/statistics.h"

namespace spikehelm::ui::activity {

struct CaptionedPlot {
  QString title, explanation;
  Plot plot;
};

QString describeRange(TimeRange range);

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
CaptionedPlot areaTraces(const History& history, const Scope& scope, TimeRange range, double last_top);
CaptionedPlot populationTraces(const History& history, const Scope& scope, TimeRange range, double last_top);
CaptionedPlot correlationMatrix(const History& history, TimeRange range);

// spectrum_figure.cpp: from the spikes of each step, as bins would fold fast rhythms onto slow ones.

CaptionedPlot powerSpectrum(const History& history, const Scope& scope, TimeRange range);

// neuron_figures.cpp: from single neurons.

CaptionedPlot spikeRaster(const History& history, const Scope& scope, TimeRange range);
CaptionedPlot membranePotentials(const History& history, TimeRange range, int columns);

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

#include <cmath>
#include <functional>

#include "ui/plot/theme.h"
#include "ui/store/wording.h"
#include "ui/workspaces/activity/figures.h"

namespace spikehelm::ui::activity {
namespace {

constexpr size_t kMostSpikes = 100'000;
constexpr double kLongestMs = 60'000, kShortestMs = 20;
constexpr double kSynchronyBinMs = 5;
constexpr double kMostRateBars = 30;
constexpr int kBarsPerDecade = 8;
constexpr double kLeftMargin = 56, kRightMargin = 16;

std::vector<Weighted> pooled(const TrainSample& sample,
                             const std::function<std::vector<double>(const Train&)>& values_of) {
  std::vector<Weighted> all;
  for (size_t population = 0; population < sample.trains.size(); ++population) {
    for (const Train& train : sample.trains[population]) {
      for (const double value : values_of(train)) all.push_back({value, sample.weights[population]});
    }
  }
  return all;
}

double weightedMean(std::span<const Weighted> samples) {
  double sum = 0, weight = 0;
  for (const Weighted& sample : samples) {
    sum += sample.value * sample.weight;
    weight += sample.weight;
  }
  return sum / weight;
}

double highest(std::span<const Weighted> samples) {
  return std::ranges::max(samples, {}, &Weighted::value).value;
}

std::vector<double> evenEdges(double width, double bars) {
  std::vector<double> edges;
  for (int i = 0; i <= bars; ++i) edges.push_back(i * width);
  return edges;
}

Plot histogramPlot(std::span<const Weighted> samples, const std::vector<double>& edges,
                   const Quantity& quantity, const QString& of_what, double last_top) {
  Plot plot{
      .x = {quantity, edges.front(), edges.back()}, .left_margin = kLeftMargin, .right_margin = kRightMargin};
  const std::vector<double> shares = histogramOf(samples, edges);
  for (size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] == 0) continue;
    const QString detail = QString("%1% of %2, from %3 to below %4 %5")
                               .arg(formatValue(100 * shares[i]), of_what.toLower(), formatValue(edges[i]),
                                    formatValue(edges[i + 1]), quantity.unit);
    plot.bars.push_back({edges[i], edges[i + 1], 100 * shares[i], 0, seriesColor(0), {}, detail.trimmed()});
  }
  plot.y = {{of_what, "%"}, 0, std::min(100.0, steadyTop(last_top, 100 * std::ranges::max(shares)))};
  return plot;
}

}  // namespace

TrainSample sampleTrains(const History& history, const Scope& scope, TimeRange range) {
  const NeuronHistory& neurons = history.neurons();
  const std::vector<TimeRange> parts = neurons.covered(range);
  if (parts.empty()) return {.why_empty = "No single spikes of this time are kept."};
  TrainSample sample{parts.back()};
  sample.time.from_ms = std::max(sample.time.from_ms, sample.time.to_ms - kLongestMs);
  sample.time = neurons.newest(sample.time, scope.populations, kMostSpikes);
  if (sample.time.length() < kShortestMs)
    return {.why_empty = "This needs " + formatDuration(kShortestMs) + " of model time."};
  sample.why_empty = "No neuron of " + scope.name + " is sampled.";
  for (const uint32_t index : scope.populations) {
    const PopulationInfo& population = history.run().populations[index];
    std::vector<Train>& trains = sample.trains.emplace_back(sampledNeurons(population));
    sample.weights.push_back(static_cast<double>(population.neurons) / std::max<size_t>(trains.size(), 1));
    if (trains.empty()) continue;
    sample.why_empty.clear();
    for (const TimedSpike& spike : neurons.spikes(index, sample.time)) {
      const size_t row = spike.neuron / population.raster_stride;
      if (row < trains.size()) trains[row].push_back(spike.time_ms);
    }
  }
  return sample;
}

CaptionedPlot rateDistribution(const TrainSample& sample, const Scope& scope, double last_top) {
  CaptionedPlot figure{
      "Rates of single neurons in " + scope.name + scope.remark, {}, {.note = sample.why_empty}};
  if (!sample.why_empty.isEmpty()) return figure;
  const double spike_hz = 1000 / sample.time.length();
  const std::vector<Weighted> rates =
      pooled(sample, [&](const Train& train) { return std::vector{train.size() * spike_hz}; });
  // Every bar must cover the same number of whole spike counts, or the bars would be high and low in turn.
  const double top_count = niceAbove(std::max(10.0, highest(rates) / spike_hz + 1));
  const double per_bar = niceAbove(std::ceil(top_count / kMostRateBars));
  std::vector<double> edges = evenEdges(per_bar, top_count / per_bar);
  for (double& edge : edges) edge *= spike_hz;
  figure.plot = histogramPlot(rates, edges, {"Firing rate", "spikes/s"}, "Neurons", last_top);
  figure.explanation = QString("%1, %2. Mean %3 spikes/s.")
                           .arg(formatCount(std::ssize(rates), "sampled neuron"), describeRange(sample.time),
                                formatValue(weightedMean(rates)));
  return figure;
}

CaptionedPlot intervalDistribution(const TrainSample& sample, const Scope& scope, double last_top) {
  CaptionedPlot figure{"Intervals between spikes in " + scope.name, {}, {.note = sample.why_empty}};
  if (!sample.why_empty.isEmpty()) return figure;
  const std::vector<Weighted> intervals = pooled(sample, intervalsOf);
  if (intervals.empty()) {
    figure.plot.note = "No sampled neuron fired twice in this time.";
    return figure;
  }
  const double shortest = std::clamp(std::ranges::min(intervals, {}, &Weighted::value).value, 1e-3, 1.0);
  const int first = kBarsPerDecade * static_cast<int>(std::floor(std::log10(shortest)));
  std::vector<double> edges;
  for (int i = first; edges.empty() || edges.back() < sample.time.length(); ++i)
    edges.push_back(std::pow(10, static_cast<double>(i) / kBarsPerDecade));
  figure.plot = histogramPlot(intervals, edges, {"Interval", "ms"}, "Intervals", last_top);
  figure.plot.x.logarithmic = true;
  figure.explanation =
      QString("%1 of the same neurons. Mean %2.")
          .arg(formatCount(std::ssize(intervals), "interval"), formatDuration(weightedMean(intervals)));
  return figure;
}

CaptionedPlot variationDistribution(const TrainSample& sample, const Scope& scope, double last_top) {
  CaptionedPlot figure{"Irregularity in " + scope.name, {}, {.note = sample.why_empty}};
  if (!sample.why_empty.isEmpty()) return figure;
  const std::vector<Weighted> variations = pooled(sample, [](const Train& train) {
    const std::optional<double> variation = variationOf(train);
    return variation ? std::vector{*variation} : std::vector<double>();
  });
  if (variations.empty()) {
    figure.plot.note = "No sampled neuron fired three times in this time.";
    return figure;
  }
  const double top = std::max(2.0, std::floor(highest(variations)) + 1);
  figure.plot = histogramPlot(variations, evenEdges(top / 20, 20), {"CV of intervals"}, "Neurons", last_top);
  figure.explanation =
      QString("%1 with 3 spikes or more. Mean CV %2; a clock has 0, Poisson 1.")
          .arg(formatCount(std::ssize(variations), "neuron"), formatValue(weightedMean(variations)));
  return figure;
}

CaptionedPlot synchronyBars(const TrainSample& sample, const Scope& scope, double last_top) {
  CaptionedPlot figure{"Synchrony in " + scope.name, {}, {.note = sample.why_empty}};
  if (!sample.why_empty.isEmpty()) return figure;
  Plot& plot = figure.plot;
  plot = {.x = Axis::of("Population", scope.names), .left_margin = kLeftMargin, .right_margin = 84};
  Line independent{.name = "Independent", .color = theme().text.rgb()};
  double peak = 0;
  for (int i = 0; i < scope.names.size(); ++i) {
    const std::vector<Train>& trains = sample.trains[i];
    const std::optional<double> chi = synchronyOf(trains, sample.time, kSynchronyBinMs);
    if (!chi) continue;
    const double chance = 1 / std::sqrt(trains.size());
    plot.bars.push_back({i + 0.15,
                         i + 0.85,
                         *chi,
                         0,
                         seriesColor(0),
                         {},
                         QString("%1: χ = %2 over %3\nIndependent neurons would give %4")
                             .arg(scope.names[i], formatValue(*chi),
                                  formatCount(std::ssize(trains), "neuron"), formatValue(chance))});
    independent.points.insert(independent.points.end(),
                              {{i + 0.05, chance}, {i + 0.95, chance}, {i + 1.0, NAN}});
    peak = std::max({peak, *chi, chance});
  }
  if (plot.bars.empty()) plot.note = "No sampled neuron fired in this time.";
  plot.y = {{"Synchrony χ"}, 0, std::min(1.0, steadyTop(last_top, 1.1 * peak))};
  plot.lines = {std::move(independent)};
  figure.explanation = "In bins of " + formatDuration(kSynchronyBinMs) +
                       ". Neurons that fire as one have χ = 1, independent ones 1/√N.";
  return figure;
}

}  // namespace spikehelm::ui::activity

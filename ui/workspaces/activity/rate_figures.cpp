#include <cmath>

#include "ui/store/wording.h"
#include "ui/workspaces/activity/figures.h"

namespace spikehelm::ui::activity {
namespace {

constexpr size_t kMostCorrelationBins = 2000, kLeastCorrelationBins = 20;
constexpr double kCorrelationBinMs = 4;
constexpr qsizetype kMostCorrelated = 128, kMostPrinted = 10;

}  // namespace

RateSeries rateSeries(const History& history, Grouping grouping, size_t groups, TimeRange range,
                      double bin_ms, size_t most) {
  RateSeries series{{}, std::vector<Signal>(groups)};
  const auto first = static_cast<int64_t>(std::ceil(range.from_ms / bin_ms - 1e-6));
  const auto end =
      static_cast<int64_t>(std::floor(std::min(range.to_ms, history.kept().to_ms) / bin_ms + 1e-6));
  size_t count = 0;
  for (int64_t bin = end - 1; bin >= std::max(first, end - static_cast<int64_t>(most)); --bin) {
    const std::vector<double> rates = history.rates(grouping, {bin * bin_ms, (bin + 1) * bin_ms});
    if (rates.empty() && count > 0) break;
    if (rates.empty()) continue;
    series.time = {bin * bin_ms, (bin + static_cast<int64_t>(++count)) * bin_ms};
    for (size_t group = 0; group < groups; ++group) series.groups[group].push_back(rates[group]);
  }
  for (Signal& signal : series.groups) std::reverse(signal.begin(), signal.end());
  return series;
}

ColorScale rateScale(std::span<const double> rates) {
  const bool runs_away = std::ranges::any_of(rates, [](double rate) { return rate > 200; });
  return {.map = ColorMap::inferno, .top = runs_away ? 1000.0 : 100.0, .bottom = 0.1, .logarithmic = true};
}

Plot rateMap(const LayerTable& table, std::span<const double> rates, const ColorScale& scale) {
  if (rates.empty()) return {.note = "No rates are known for this time."};
  Heatmap heat{.quantity = kFiringRate, .scale = scale, .prints_values = true, .absent = "no neurons"};
  heat.rows = static_cast<int>(table.areas.size());
  heat.columns = static_cast<int>(table.kinds.size());
  for (const std::optional<uint32_t> population : table.cells)
    heat.values.push_back(population ? rates[*population] : NAN);
  return {.x = Axis::of("Population", table.kinds),
          .y = Axis::of("Area", table.areas),
          .heatmap = std::move(heat)};
}

CaptionedPlot correlationMatrix(const History& history, TimeRange range) {
  const RunInfo& run = history.run();
  const QString noun = groupNoun(run);
  const QStringList all = groupNames(run), names = all.mid(0, kMostCorrelated);
  CaptionedPlot figure{"Correlation between " + noun.toLower() + 's'};
  if (names.size() < all.size())
    figure.title += QString(" (the first %1 of %2)").arg(names.size()).arg(all.size());
  const double bin_ms = run.bin_ms * std::max(1.0, std::round(kCorrelationBinMs / run.bin_ms));
  RateSeries series =
      rateSeries(history, groupingFor(run), names.size(), range, bin_ms, kMostCorrelationBins);
  if (names.size() < 2 || series.groups[0].size() < kLeastCorrelationBins) {
    figure.plot.note =
        names.size() < 2
            ? "This model has only one population."
            : "Correlations need " + formatDuration(kLeastCorrelationBins * bin_ms) + " of model time.";
    return figure;
  }
  const auto count = static_cast<int>(names.size());
  figure.explanation = QString("Pearson's r of the rates in bins of %1, %2.")
                           .arg(formatDuration(bin_ms), describeRange(series.time));
  figure.plot = {.x = Axis::of(noun, names),
                 .y = Axis::of(noun, names),
                 .heatmap = Heatmap{.quantity = {"Correlation", "r"},
                                    .scale = {.map = ColorMap::opposed, .top = 1, .bottom = -1},
                                    .rows = count,
                                    .columns = count,
                                    .values = correlationsOf(std::move(series.groups)),
                                    .prints_values = count <= kMostPrinted,
                                    .absent = "undefined, as a rate is constant"}};
  return figure;
}

}  // namespace spikehelm::ui::activity

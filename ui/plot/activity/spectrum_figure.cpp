#include <cmath>

#include "ui/plot/activity/figures.h"
#include "ui/plot/theme.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::activity {
namespace {

constexpr size_t kMostSteps = size_t{1} << 17;
constexpr double kShortestMs = 200;
// A band's width is its frequency over this, and at least one value.
constexpr size_t kBandsInFrequency = 200;

// Spikes/s per neuron in each step.
struct StepRates {
  TimeRange time;
  Signal rates;
  double poisson = 0;   // the density that independent Poisson neurons would give
  int64_t sampled = 0;  // the neurons that stand for all, if not every spike is known
};

double neuronsOf(const RunInfo& run, const Scope& scope) {
  double neurons = 0;
  for (size_t area = 0; area < run.areas.size(); ++area)
    neurons += !scope.area || scope.area == area ? run.areas[area].neurons : 0;
  return neurons;
}

StepRates countedRates(const History& history, const Scope& scope, TimeRange range) {
  StepCounts counts = history.steps().counts(scope.area, range, kMostSteps);
  const double neurons = neuronsOf(history.run(), scope);
  for (double& value : counts.spikes) value *= 1000 / history.run().dt_ms / neurons;
  const double poisson = 2 * meanOf(counts.spikes) / neurons;
  return {counts.time, std::move(counts.spikes), poisson};
}

// Version 0.1 counted all spikes only in bins. The raster's sampled spikes still give their exact steps.
StepRates sampledRates(const History& history, const Scope& scope, TimeRange range) {
  const RunInfo& run = history.run();
  const std::vector<TimeRange> parts = history.neurons().covered(range);
  if (parts.empty()) return {};
  const double end = std::round(parts.back().to_ms / run.dt_ms);
  const double begin = std::max(std::round(parts.back().from_ms / run.dt_ms), end - kMostSteps);
  StepRates found{{begin * run.dt_ms, end * run.dt_ms}, Signal(static_cast<size_t>(end - begin))};
  const double neurons = neuronsOf(run, scope);
  for (uint32_t p = 0; p < run.populations.size(); ++p) {
    const PopulationInfo& population = run.populations[p];
    const uint32_t sampled = sampledNeurons(population);
    if (sampled == 0 || (scope.area && population.area != scope.area)) continue;
    found.sampled += sampled;
    const double share = static_cast<double>(population.neurons) / sampled / neurons;
    for (const TimedSpike& spike : history.neurons().spikes(p, found.time)) {
      const double step = std::round(spike.time_ms / run.dt_ms) - 1;
      if (!(step >= begin && step < end)) continue;
      found.rates[static_cast<size_t>(step - begin)] += share * 1000 / run.dt_ms;
      found.poisson += 2 * share * share * 1000 / found.time.length();
    }
  }
  return found;
}

struct Band {
  size_t first = 0, end = 0;
  double density = 0;
};

// A logarithmic axis has no room for every value at its upper end.
std::vector<Band> bandsOf(std::span<const double> density) {
  std::vector<Band> bands;
  for (size_t first = 1; first < density.size(); first = bands.back().end) {
    const size_t width = std::clamp<size_t>(first / kBandsInFrequency, 1, density.size() - first);
    bands.push_back({first, first + width, meanOf(density.subspan(first, width))});
  }
  return bands;
}

QString describePeak(const Spectrum& spectrum, const Band& highest) {
  const double peak_hz = peakOf(spectrum, highest.first, highest.end);
  const double fundamental_hz = fundamentalOf(spectrum, peak_hz);
  if (fundamental_hz == peak_hz) return QString("Highest at %1 Hz.").arg(formatValue(peak_hz));
  return QString("Repeats at %1 Hz, with strong harmonics.").arg(formatValue(fundamental_hz));
}

}  // namespace

CaptionedPlot powerSpectrum(const History& history, const Scope& scope, TimeRange range) {
  const RunInfo& run = history.run();
  CaptionedPlot figure{"Power spectrum of " + scope.name};
  const auto only = [&](const QString& note) {
    figure.plot.note = note;
    return figure;
  };
  const StepRates signal = (run.counts_steps ? countedRates : sampledRates)(history, scope, range);
  if (!run.counts_steps && !signal.rates.empty() && signal.sampled == 0) {
    return only("This recording counts these spikes only in bins of " + formatDuration(run.bin_ms) +
                ", in which a fast rhythm would pass for a slow one.");
  }
  if (signal.sampled > 0) figure.title += ", from " + formatCount(signal.sampled, "sampled neuron");
  const double least_steps =
      std::clamp<double>(std::round(kShortestMs / run.dt_ms), kLeastSpectrumBins, kMostSteps);
  if (signal.rates.size() < least_steps)
    return only("A spectrum needs " + formatDuration(least_steps * run.dt_ms) + " of model time.");
  if (const auto [low, high] = std::ranges::minmax(signal.rates); !(high > low))
    return only("The rate does not vary in this time.");

  Spectrum spectrum = spectrumOf(signal.rates, run.dt_ms);
  spectrum.density.back() *= 2;  // the last value covers only half a frequency step
  const std::vector<Band> bands = bandsOf(spectrum.density);
  const auto [lowest, highest] = std::ranges::minmax(bands, {}, &Band::density);
  if (!(highest.density > 0)) return only("The rate does not vary in this time.");
  const double least = std::min(std::max(lowest.density, highest.density * 1e-8), signal.poisson);
  const double bottom = std::pow(10, std::floor(std::log10(least)));
  const double most = std::max(highest.density, signal.poisson);
  const double first_hz = spectrum.step_hz, last_hz = 500 / run.dt_ms;
  Line measured{"Measured", seriesColor(0)};
  for (const Band& band : bands)
    measured.points.emplace_back((band.first + band.end - 1) * spectrum.step_hz / 2, band.density);
  figure.plot = {
      .x = {.quantity = {"Frequency", "Hz"}, .low = first_hz, .high = last_hz, .logarithmic = true},
      .y = {.quantity = {"Power", "(spikes/s)²/Hz"},
            .low = bottom,
            .high = std::pow(10, std::floor(std::log10(most)) + 1),
            .logarithmic = true},
      .left_margin = 72,
      .lines = {std::move(measured),
                {"Poisson",
                 theme().muted.rgb(),
                 {{first_hz, signal.poisson}, {last_hz, signal.poisson}},
                 false,
                 Qt::DashLine}}};
  figure.explanation =
      QString("%1 Mean of %2, %3.")
          .arg(describePeak(spectrum, highest),
               formatCount(static_cast<int64_t>(spectrum.segments), "segment"), describeRange(signal.time));
  return figure;
}

}  // namespace spikehelm::ui::activity

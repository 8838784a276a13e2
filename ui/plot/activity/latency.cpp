#include "ui/plot/activity/latency.h"

#include <array>
#include <cmath>
#include <numeric>

namespace spikehelm::ui::activity {
namespace {

constexpr std::array kStretchesMs = {50.0, 100.0, 200.0};
constexpr double kUnclearFactor = 2;

struct Change {
  size_t bin = 0;
  bool falls = false;
};

// Each smoothed rate's distance from the mean of the first `baseline`, in their deviations.
Signal scoresOf(Signal values, size_t baseline, double least_deviation) {
  const std::span<const double> before = std::span(values).first(baseline);
  const double mean = meanOf(before), deviation = std::max(deviationOf(before), least_deviation);
  for (double& value : values) value = (value - mean) / deviation;
  return values;
}

std::optional<Change> heldChange(std::span<const double> scores, size_t hold) {
  size_t held = 0;
  for (size_t bin = 0; bin < scores.size(); ++bin) {
    if (bin > 0 && scores[bin] * scores[bin - 1] < 0) held = 0;
    held = std::abs(scores[bin]) > kDeviations ? held + 1 : 0;
    if (held == hold) return Change{bin + 1 - hold, scores[bin] < 0};
  }
  return std::nullopt;
}

// The start of the run of bins that best fits a step of this height.
size_t startOfStep(std::span<const double> scores, double height) {
  size_t start = 0, best_start = 0;
  double sum = 0, best = 0;
  for (size_t bin = 0; bin < scores.size(); ++bin) {
    if (sum <= 0) start = bin;
    sum = std::max(sum, 0.0) + scores[bin] / height - 0.5;
    if (sum > best) best_start = start;
    best = std::max(best, sum);
  }
  return best_start;
}

// A rate that comes in bursts is back at its baseline between them, and shows its change only in a longer
// mean.
std::optional<Change> lastingChange(std::span<const double> scores, double baseline_ms, double bin_ms) {
  Signal sums(scores.size() + 1);
  std::partial_sum(scores.begin(), scores.end(), sums.begin() + 1);
  double clearest = kDeviations, height = 0;
  for (const double stretch_ms : kStretchesMs) {
    const auto bins = static_cast<size_t>(std::max(1.0, std::floor(stretch_ms / bin_ms)));
    const double error = std::sqrt(std::max(kSmoothingMs, bin_ms) * (1 / stretch_ms + 1 / baseline_ms));
    for (size_t end = bins; end < sums.size(); ++end) {
      const double mean = (sums[end] - sums[end - bins]) / bins;
      if (std::abs(mean) / error <= clearest) continue;
      clearest = std::abs(mean) / error;
      height = mean;
    }
  }
  return height != 0 ? std::optional(Change{startOfStep(scores, height), height < 0}) : std::nullopt;
}

}  // namespace

Response findResponse(std::span<const double> rates, size_t onset, double bin_ms, double neurons) {
  const auto bins = [&](double ms) { return static_cast<size_t>(std::max(1.0, std::round(ms / bin_ms))); };
  const size_t smoothing = bins(kSmoothingMs);
  Response response{.scores = Signal(rates.size(), NAN)};
  if (onset <= smoothing || onset > rates.size()) return response;
  Signal smoothed, roots;  // the spread of a root hardly grows with the rate, so single bursts weigh less
  for (size_t end = smoothing; end <= rates.size(); ++end)
    roots.push_back(std::sqrt(smoothed.emplace_back(meanOf(rates.subspan(end - smoothing, smoothing)))));

  // A quiet baseline hardly varies, so the deviation is at least that of a Poisson count, and of one spike.
  response.baseline_hz = meanOf(rates.first(onset));
  const double spike_hz = 1000 / (neurons * smoothing * bin_ms);
  const double least_hz = std::max(std::sqrt(response.baseline_hz * spike_hz), spike_hz);
  const size_t baseline = onset - smoothing + 1;
  const Signal scores = scoresOf(std::move(smoothed), baseline, least_hz);
  const Signal root_scores = scoresOf(std::move(roots), baseline, 0.7 * std::sqrt(spike_hz));
  std::ranges::copy(scores, response.scores.begin() + static_cast<ptrdiff_t>(smoothing) - 1);
  if (onset == rates.size()) return response;

  std::optional<Change> change = heldChange(std::span(scores).subspan(baseline), bins(kHoldMs));
  const std::optional<Change> lasting =
      lastingChange(std::span(root_scores).subspan(baseline), onset * bin_ms, bin_ms);
  // One late burst must not hide a response that had begun long before.
  if (!change || (lasting && lasting->bin + bins(kStretchesMs[0]) < change->bin)) change = lasting;
  const std::span<const double> after = rates.subspan(onset + (change ? change->bin : 0));
  response.after_hz = meanOf(after);
  if (change) {
    response.bins = change->bin + 1;
    response.falls = change->falls;
    return response;
  }
  const auto [low_hz, high_hz] = std::minmax(response.baseline_hz, response.after_hz);
  const double chance_hz = std::sqrt(high_hz * spike_hz * smoothing * (1.0 / after.size() + 1.0 / onset));
  response.unclear = high_hz >= kUnclearFactor * low_hz && high_hz - low_hz > kDeviations * chance_hz;
  return response;
}

}  // namespace spikehelm::ui::activity

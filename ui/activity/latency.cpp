#include "ui/activity/latency.h"

#include <cmath>

namespace spikehelm::ui::activity {

Response findResponse(std::span<const double> rates, size_t onset, double bin_ms, double neurons) {
  const auto bins = [&](double ms) { return static_cast<size_t>(std::max(1.0, std::round(ms / bin_ms))); };
  const size_t smoothing = bins(kSmoothingMs), hold = bins(kHoldMs);
  Response response{.scores = Signal(rates.size(), NAN)};
  if (onset <= smoothing || onset > rates.size()) return response;
  for (size_t end = smoothing; end <= rates.size(); ++end)
    response.scores[end - 1] = meanOf(rates.subspan(end - smoothing, smoothing));

  // A quiet baseline hardly varies, so the deviation is at least that of a Poisson count, and of one spike.
  response.baseline_hz = meanOf(rates.first(onset));
  const double spike_hz = 1000 / (neurons * smoothing * bin_ms);
  const double deviation =
      std::max({deviationOf(std::span(response.scores).subspan(smoothing - 1, onset - smoothing + 1)),
                std::sqrt(response.baseline_hz * spike_hz), spike_hz});
  for (double& score : response.scores) score = (score - response.baseline_hz) / deviation;

  size_t held = 0;
  for (size_t bin = onset; bin < rates.size(); ++bin) {
    const double score = response.scores[bin];
    if (score * response.scores[bin - 1] < 0) held = 0;
    held = std::abs(score) > kDeviations ? held + 1 : 0;
    if (held < hold) continue;
    response.bins = bin + 2 - hold - onset;
    response.falls = score < 0;
    break;
  }
  return response;
}

}  // namespace spikehelm::ui::activity

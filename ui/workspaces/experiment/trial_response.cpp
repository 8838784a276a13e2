#include "ui/workspaces/experiment/trial_response.h"

#include "ui/plot/activity/latency.h"

namespace spikehelm::ui::experiment {
namespace {

using Verdict = TrialResponse::Verdict;
using activity::Signal;

constexpr double kBinDeviations = 5, kBinErrors = 3;
constexpr double kSharedMs = 50, kSharedFactor = 1.5;
constexpr double kChangeAfterInputMs = 10;  // so that a short pulse has passed through the network

// The bins from `first` on that enough trials cover, without a gap.
struct Course {
  size_t first = 0, onset = 0;  // the latter is a place in the signals
  Signal rates, errors;
};

// The trial before must have ended, and the baseline keeps to the second half of the pause after it.
Course courseOf(const TrialAverage& average, size_t group) {
  const Psth& psth = average.psth;
  const double baseline_ms = (average.every_ms - average.input_ms) / 2 + average.dt_ms / 2;
  Course course{psth.bins().before_onset()};
  while (course.first > 0 && psth.trials(course.first - 1) >= kFewestTrials &&
         -average.edgeMs(course.first - 1) < baseline_ms)
    --course.first;
  course.onset = psth.bins().before_onset() - course.first;
  for (size_t bin = course.first; psth.trials(bin) >= kFewestTrials; ++bin) {
    const Psth::Rate rate = psth.rate(bin, group);
    course.rates.push_back(rate.mean_hz);
    course.errors.push_back(rate.sem_hz);
  }
  return course;
}

// The first bin that stands out from the baseline. A burst in one trial does not, as its error is as large.
std::optional<size_t> firstOutlyingBin(const Course& course, double baseline_hz, double spike_hz) {
  const double deviation = std::max({activity::deviationOf(std::span(course.rates).first(course.onset)),
                                     activity::meanOf(std::span(course.errors).first(course.onset)),
                                     std::sqrt(baseline_hz * spike_hz), spike_hz});
  for (size_t i = course.onset; i < course.rates.size(); ++i) {
    const double distance = std::abs(course.rates[i] - baseline_hz);
    if (distance > kBinDeviations * deviation && distance > kBinErrors * course.errors[i]) return i;
  }
  return std::nullopt;
}

// Whether the trials share the change around a bin. What only one of them has, before or after the onset,
// changes the error as much as the mean.
bool isShared(const Course& course, size_t bin, double baseline_hz, double bin_ms) {
  const auto bins = [&](double ms) { return static_cast<size_t>(std::ceil(ms / bin_ms)); };
  const size_t from = bin - std::min(bin - course.onset, bins(activity::kSmoothingMs));
  const size_t to = std::min(course.rates.size(), bin + bins(kSharedMs));
  const auto mean = [](const Signal& values, size_t first, size_t end) {
    return activity::meanOf(std::span(values).first(end).subspan(first));
  };
  return std::abs(mean(course.rates, from, to) - baseline_hz) >
         kSharedFactor * std::abs(mean(course.errors, from, to) - mean(course.errors, 0, course.onset));
}

}  // namespace

TrialResponse responseOf(const TrialAverage& average, size_t group) {
  const Psth& psth = average.psth;
  const size_t onset_bin = psth.bins().before_onset();
  if (psth.neurons()[group] == 0) return {Verdict::no_neurons};
  if (std::min(psth.trials(onset_bin - 1), psth.trials(onset_bin)) < kFewestTrials)
    return {Verdict::too_few_trials};
  const Course course = courseOf(average, group);
  if (course.onset < kFewestBaselineBins) return {Verdict::no_baseline};

  const auto endMs = [&](size_t i) { return average.edgeMs(course.first + i + 1); };
  const std::span<const double> rates = course.rates;
  TrialResponse response{.baseline_hz = activity::meanOf(rates.first(course.onset))};
  size_t end = course.onset + 1;
  while (end < rates.size() && endMs(end) < average.input_ms + kChangeAfterInputMs + average.dt_ms / 2) ++end;
  response.change_hz = activity::meanOf(rates.first(end).subspan(course.onset)) - response.baseline_hz;

  const double bin_ms = psth.bins().width_ms(0);
  const double pooled = static_cast<double>(psth.neurons()[group]) * psth.trials(onset_bin);
  std::optional<size_t> first = firstOutlyingBin(course, response.baseline_hz, 1000 / (pooled * bin_ms));
  bool falls = first && rates[*first] < response.baseline_hz;
  // A weak change that lasts shows only in a longer mean.
  if (!first && course.onset * bin_ms > activity::kLeastBaselineMs - bin_ms / 2) {
    const activity::Response slow = activity::findResponse(rates, course.onset, bin_ms, pooled);
    if (slow.bins && isShared(course, course.onset + *slow.bins - 1, response.baseline_hz, bin_ms)) {
      first = course.onset + *slow.bins - 1;
      falls = slow.falls;
    } else if (slow.bins || slow.unclear) {
      response.verdict = Verdict::unclear;
    }
  }
  if (!first) return response;

  const auto after = rates.subspan(course.onset);
  const auto peak = falls ? std::ranges::min_element(after) : std::ranges::max_element(after);
  response.verdict = falls ? Verdict::falls : Verdict::rises;
  response.latency_ms = endMs(*first);
  response.peak_hz = *peak;
  response.peak_ms = endMs(course.onset + (peak - after.begin()));
  return response;
}

QString nameOf(Verdict verdict) {
  constexpr std::array kNames = {"rises",          "falls",       "no response", "unclear",
                                 "too few trials", "no baseline", "no neurons"};
  return kNames[static_cast<size_t>(verdict)];
}

}  // namespace spikehelm::ui::experiment

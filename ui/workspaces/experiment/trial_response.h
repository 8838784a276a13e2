// The latency, peak and change of a response, read from its histogram. docs/trials.md defines them.
#pragma once

#include <cmath>

#include "ui/workspaces/experiment/trial_average.h"

namespace spikehelm::ui::experiment {

constexpr uint64_t kFewestTrials = 3;
constexpr size_t kFewestBaselineBins = 3;

struct TrialResponse {
  enum class Verdict { rises, falls, none, unclear, too_few_trials, no_baseline, no_neurons };

  Verdict verdict = Verdict::none;
  double baseline_hz = NAN, change_hz = NAN;
  double latency_ms = NAN, peak_hz = NAN, peak_ms = NAN;  // only if it rises or falls; times are bins' ends
};

TrialResponse responseOf(const TrialAverage& average, size_t group);

QString nameOf(TrialResponse::Verdict verdict);

}  // namespace spikehelm::ui::experiment

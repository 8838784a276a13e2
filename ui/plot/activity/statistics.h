// Statistics of spike trains and of rates. They know nothing of the window.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ui/store/time_range.h"

namespace spikehelm::ui::activity {

using Train = std::vector<double>;   // one neuron's spike times in ms, ascending
using Signal = std::vector<double>;  // one value for each bin

double meanOf(std::span<const double> values);
double deviationOf(std::span<const double> values);  // the root of the mean squared distance from the mean

std::vector<double> intervalsOf(const Train& train);

// The intervals' deviation over their mean. Empty with fewer than three spikes.
std::optional<double> variationOf(const Train& train);

// Chi: the deviation of the neurons' mean count in the range's whole bins, over the root of the mean variance
// of one neuron's. It is 1 for equal trains and 1/sqrt(N) for independent ones. Empty if no count varies.
std::optional<double> synchronyOf(std::span<const Train> trains, TimeRange range, double bin_ms);

struct Weighted {
  double value = 0, weight = 1;
};

// The share of all weight in each [edges[i], edges[i + 1]). The outer bins also take what lies beyond them.
std::vector<double> histogramOf(std::span<const Weighted> samples, std::span<const double> edges);

struct Spectrum {
  double step_hz = 0;
  size_t segments = 0;
  std::vector<double> density;  // at 0, 1, 2, ... steps; one-sided, so that its integral is the variance
};

constexpr size_t kLeastSpectrumBins = 128;

// Welch's estimate, from Hann windows of up to 1,024 ms that overlap by half. Empty for too short a signal.
Spectrum spectrumOf(std::span<const double> signal, double bin_ms);

// The frequency of the highest value in [first, end), refined between its neighbours.
double peakOf(const Spectrum& spectrum, size_t first, size_t end);

// The lowest frequency that has a sharp line at each of its multiples up to `peak_hz`, or else `peak_hz`.
double fundamentalOf(const Spectrum& spectrum, double peak_hz);

// Pearson's coefficient for each pair of equally long signals, row by row. NaN where one is constant.
std::vector<double> correlationsOf(std::vector<Signal> rates);

}  // namespace spikehelm::ui::activity

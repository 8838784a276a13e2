#include "ui/plot/activity/statistics.h"

#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace spikehelm::ui::activity {
namespace {

constexpr double kLongestSegmentMs = 1024;
constexpr int kMostHarmonics = 16;
constexpr double kLineOverSurroundings = 30;
constexpr size_t kSurroundings = 16;  // values on each side

using Complex = std::complex<double>;

// The discrete Fourier transform of a power of two of values, by repeated halving. `turns` are the first half
// of their roots of unity.
std::vector<Complex> fourier(std::vector<Complex> values, std::span<const Complex> turns) {
  const size_t count = values.size();
  std::vector<Complex> next(count);
  for (size_t done = 1, rest = count / 2; done < count; done *= 2, rest /= 2) {
    for (size_t k = 0; k < done; ++k) {
      const Complex turn = turns[k * rest];
      for (size_t i = 0; i < rest; ++i) {
        const Complex even = values[2 * k * rest + i], odd = turn * values[(2 * k + 1) * rest + i];
        next[k * rest + i] = even + odd;
        next[(k + done) * rest + i] = even - odd;
      }
    }
    values.swap(next);
  }
  return values;
}

bool hasLineAt(const Spectrum& spectrum, double hz) {
  const Signal& density = spectrum.density;
  const auto k = static_cast<size_t>(std::round(hz / spectrum.step_hz));
  if (k < kSurroundings / 2 || k + 1 >= density.size()) return false;
  Signal around(density.begin() + (k - std::min(k, kSurroundings)),
                density.begin() + std::min(k + kSurroundings, density.size()));
  std::ranges::sort(around);
  const double height = std::max({density[k - 1], density[k], density[k + 1]});
  return height == around.back() && height > kLineOverSurroundings * around[around.size() / 2];
}

}  // namespace

double meanOf(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double deviationOf(std::span<const double> values) {
  const double mean = meanOf(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / values.size());
}

std::vector<double> intervalsOf(const Train& train) {
  std::vector<double> intervals;
  for (size_t i = 1; i < train.size(); ++i) intervals.push_back(train[i] - train[i - 1]);
  return intervals;
}

std::optional<double> variationOf(const Train& train) {
  if (train.size() < 3 || train.back() == train.front()) return std::nullopt;
  const std::vector<double> intervals = intervalsOf(train);
  return deviationOf(intervals) / meanOf(intervals);
}

std::optional<double> synchronyOf(std::span<const Train> trains, TimeRange range, double bin_ms) {
  const double bins = std::floor(range.length() / bin_ms + 1e-9);
  if (!(bins >= 2) || trains.empty()) return std::nullopt;
  Signal together(static_cast<size_t>(bins));
  double variances = 0;
  for (const Train& train : trains) {
    double sum = 0, squares = 0, last_bin = -1, in_bin = 0;
    for (const double time_ms : train) {
      const double bin = std::ceil((time_ms - range.from_ms) / bin_ms - 1e-9) - 1;
      if (bin < 0 || bin >= bins) continue;
      in_bin = bin == last_bin ? in_bin + 1 : 1;
      last_bin = bin;
      sum += 1;
      squares += 2 * in_bin - 1;  // from (n - 1)² to n²
      together[static_cast<size_t>(bin)] += 1;
    }
    variances += squares / bins - (sum / bins) * (sum / bins);
  }
  if (!(variances > 0)) return std::nullopt;
  return deviationOf(together) / std::sqrt(variances * trains.size());
}

std::vector<double> histogramOf(std::span<const Weighted> samples, std::span<const double> edges) {
  std::vector<double> shares(edges.size() - 1);
  double total = 0;
  for (const Weighted& sample : samples) total += sample.weight;
  const std::span<const double> inner = edges.subspan(1, edges.size() - 2);
  for (const Weighted& sample : samples)
    shares[std::ranges::upper_bound(inner, sample.value) - inner.begin()] += sample.weight / total;
  return shares;
}

Spectrum spectrumOf(std::span<const double> signal, double bin_ms) {
  if (signal.size() < kLeastSpectrumBins) return {};
  const double longest =
      std::clamp<double>(kLongestSegmentMs / bin_ms, kLeastSpectrumBins / 2.0, signal.size() / 2.0);
  const size_t length = std::bit_floor(static_cast<size_t>(longest));
  Signal window(length);
  for (size_t i = 0; i < length; ++i) window[i] = std::pow(std::sin(std::numbers::pi * i / length), 2);
  std::vector<Complex> turns(length / 2);
  for (size_t k = 0; k < turns.size(); ++k) turns[k] = std::polar(1.0, -2 * std::numbers::pi * k / length);

  Spectrum spectrum{1000 / bin_ms / length, 0, Signal(length / 2 + 1)};
  for (size_t end = signal.size(); end >= length; end -= length / 2, ++spectrum.segments) {
    const std::span<const double> segment = signal.subspan(end - length, length);
    const double mean = meanOf(segment);
    std::vector<Complex> values(length);
    for (size_t i = 0; i < length; ++i) values[i] = window[i] * (segment[i] - mean);
    values = fourier(std::move(values), turns);
    for (size_t k = 0; k <= length / 2; ++k)
      spectrum.density[k] += (k % (length / 2) == 0 ? 1 : 2) * std::norm(values[k]);
  }
  const double energy = std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
  for (double& density : spectrum.density) density *= bin_ms / 1000 / energy / spectrum.segments;
  return spectrum;
}

// The logarithm of a Hann window's peak is close to a parabola.
double peakOf(const Spectrum& spectrum, size_t first, size_t end) {
  const Signal& density = spectrum.density;
  const size_t k = std::max_element(&density[first], density.data() + end) - density.data();
  if (k == 0 || k + 1 == density.size()) return k * spectrum.step_hz;
  const double below = std::log(density[k] / density[k - 1]), above = std::log(density[k] / density[k + 1]);
  const double shift = (below - above) / (below + above) / 2;
  return (k + (std::abs(shift) <= 0.5 ? shift : 0)) * spectrum.step_hz;
}

double fundamentalOf(const Spectrum& spectrum, double peak_hz) {
  for (int harmonics = kMostHarmonics; harmonics > 1; --harmonics) {
    int lines = 0;
    while (lines < harmonics - 1 && hasLineAt(spectrum, (lines + 1) * peak_hz / harmonics)) ++lines;
    if (lines == harmonics - 1) return peak_hz / harmonics;
  }
  return peak_hz;
}

std::vector<double> correlationsOf(std::vector<Signal> rates) {
  for (Signal& signal : rates) {
    const double mean = meanOf(signal), deviation = deviationOf(signal);
    const bool varies = deviation > 1e-9 * std::abs(mean);
    for (double& value : signal) value = varies ? (value - mean) / deviation : NAN;
  }
  const size_t count = rates.size();
  std::vector<double> matrix(count * count);
  for (size_t a = 0; a < count; ++a) {
    for (size_t b = 0; b <= a; ++b) {
      const double sum = std::inner_product(rates[a].begin(), rates[a].end(), rates[b].begin(), 0.0);
      matrix[a * count + b] = matrix[b * count + a] = sum / rates[a].size();
    }
  }
  return matrix;
}

}  // namespace spikehelm::ui::activity

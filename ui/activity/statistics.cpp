#include "ui/activity/statistics.h"

#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace spikehelm::ui::activity {
namespace {

constexpr size_t kLongestSegment = 512;

using Complex = std::complex<double>;

// The discrete Fourier transform of a power of two of values, by repeated halving.
std::vector<Complex> fourier(std::vector<Complex> values) {
  const size_t count = values.size();
  std::vector<Complex> next(count);
  for (size_t done = 1, rest = count / 2; done < count; done *= 2, rest /= 2) {
    for (size_t k = 0; k < done; ++k) {
      const Complex turn = std::polar(1.0, -std::numbers::pi * k / done);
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
  const size_t length = std::min(kLongestSegment, std::bit_floor(signal.size() / 2));
  Signal window(length);
  for (size_t i = 0; i < length; ++i) window[i] = std::pow(std::sin(std::numbers::pi * i / length), 2);

  Spectrum spectrum{1000 / bin_ms / length, 0, Signal(length / 2 + 1)};
  for (size_t end = signal.size(); end >= length; end -= length / 2, ++spectrum.segments) {
    const std::span<const double> segment = signal.subspan(end - length, length);
    const double mean = meanOf(segment);
    std::vector<Complex> values(length);
    for (size_t i = 0; i < length; ++i) values[i] = window[i] * (segment[i] - mean);
    values = fourier(std::move(values));
    for (size_t k = 0; k <= length / 2; ++k)
      spectrum.density[k] += (k % (length / 2) == 0 ? 1 : 2) * std::norm(values[k]);
  }
  const double energy = std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
  for (double& density : spectrum.density) density *= bin_ms / 1000 / energy / spectrum.segments;
  return spectrum;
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

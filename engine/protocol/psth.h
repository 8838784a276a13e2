// The arithmetic of a peri-stimulus time histogram, which the export and the window share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace spikehelm {

constexpr double kLongestPsthBaselineMs = 200;

// The bins around a trial's onset. They have an edge there, and end with the period, so the last may be
// shorter. Before the onset they cover half the period, or kLongestPsthBaselineMs if that is less, rounded up
// to whole bins. Bin b covers the steps (edge(b), edge(b + 1)], counted from the onset.
class PsthBins {
 public:
  PsthBins(double every_ms, double dt_ms, int64_t bin_steps);

  size_t size() const { return size_; }
  size_t before_onset() const { return before_; }
  int64_t edge(size_t bin) const;  // from 0 to size()
  double width_ms(size_t bin) const { return static_cast<double>(edge(bin + 1) - edge(bin)) * dt_ms_; }
  std::optional<size_t> bin_of(int64_t step) const;

 private:
  double dt_ms_;
  int64_t bin_steps_, period_steps_;
  size_t before_, size_;
};

// Sums up trials bin by bin, so a trial that is cut short still counts in the bins that it covers wholly.
class Psth {
 public:
  struct Rate {
    double mean_hz = 0;  // for each neuron; NaN without a trial or a neuron
    double sem_hz = 0;   // the trials' sample deviation over the root of their number; NaN with just one
  };

  Psth(PsthBins bins, std::vector<uint64_t> neurons);  // of each group

  void add(size_t bin, std::span<const uint64_t> spikes);  // one trial's, by group

  const PsthBins& bins() const { return bins_; }
  const std::vector<uint64_t>& neurons() const { return neurons_; }
  size_t filled() const { return trials_.size(); }  // no bin from this one on has a trial, or takes memory
  uint64_t trials(size_t bin) const { return bin < filled() ? trials_[bin] : 0; }
  Rate rate(size_t bin, size_t group) const;

 private:
  struct Sums {
    uint64_t spikes = 0;
    double squares = 0;  // of the distances from the mean
  };

  PsthBins bins_;
  std::vector<uint64_t> neurons_, trials_;
  std::vector<Sums> sums_;  // by bin and then group
};

}  // namespace spikehelm

#include "engine/simulation/spike_statistics.h"

#include <algorithm>
#include <cmath>

#include "engine/base/arithmetic.h"
#include "engine/model/distribution.h"

namespace spikehelm {

Step steps_per_bin(const Model& model) { return std::max<Step>(nearest_steps(2, model.dt_ms), 1); }

void SpikeStatistics::add(Step step, uint32_t neuron) {
  if (step > (bin_ + 1) * bin_steps_) {
    close_bin();
    bin_ = (step - 1) / bin_steps_;
  }
  Neuron& own = neurons_[neuron];
  if (own.spikes++ == 0) {
    own.first = step;
    consider(neuron);
  } else {
    const auto interval = static_cast<double>(step - own.last);
    own.interval_squares += interval * interval;
  }
  own.last = step;
  if (own.slot > 0 && correlated_[own.slot - 1].in_bin++ == 0) active_.push_back(own.slot - 1);
}

void SpikeStatistics::consider(uint32_t neuron) {
  size_t slot = correlated_.size();
  if (slot < kCorrelated) {
    correlated_.emplace_back();
    products_.reserve(pair(std::min(neurons_.size(), kCorrelated), 0));
    products_.resize(pair(slot + 1, 0));
  } else if (neuron < highest_correlated_) {
    slot = neurons_[highest_correlated_].slot - 1;
    neurons_[highest_correlated_].slot = 0;
    std::erase(active_, slot);
    for (size_t other = 0; other < kCorrelated; ++other)
      products_.reset(pair(std::max(slot, other), std::min(slot, other)));
  } else {
    return;
  }
  correlated_[slot] = {neuron, 0};
  neurons_[neuron].slot = slot + 1;
  highest_correlated_ = std::ranges::max_element(correlated_, {}, &Correlated::neuron)->neuron;
}

void SpikeStatistics::close_bin() {
  for (size_t a = 0; a < active_.size(); ++a) {
    const uint64_t count = correlated_[active_[a]].in_bin;
    for (size_t b = 0; b <= a; ++b) {
      products_.add(pair(std::max(active_[a], active_[b]), std::min(active_[a], active_[b])),
                    count * correlated_[active_[b]].in_bin);
    }
  }
  for (const uint32_t slot : active_) correlated_[slot].in_bin = 0;
  active_.clear();
}

std::optional<double> SpikeStatistics::mean_correlation(double bins) const {
  const auto covariance = [&](size_t a, size_t b) {  // times bins squared, with the open bin added
    const Correlated &x = correlated_[a], &y = correlated_[b];
    const auto products = static_cast<double>(products_[pair(a, b)] + uint64_t{x.in_bin} * y.in_bin);
    return products * bins -
           static_cast<double>(neurons_[x.neuron].spikes) * static_cast<double>(neurons_[y.neuron].spikes);
  };
  double sum = 0, pairs = 0;
  for (size_t a = 0; a < correlated_.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      const double variances = covariance(a, a) * covariance(b, b);
      if (variances <= 0) continue;
      sum += covariance(a, b) / std::sqrt(variances);
      ++pairs;
    }
  }
  return pairs > 0 ? std::optional(sum / pairs) : std::nullopt;
}

PopulationSummary SpikeStatistics::summarise(Step steps, double dt_ms) const {
  PopulationSummary summary{"", neurons_.size()};
  double cv_sum = 0, cv_count = 0;
  for (const Neuron& neuron : neurons_) {
    summary.spikes += neuron.spikes;
    if (neuron.spikes < 3) continue;
    const auto intervals = static_cast<double>(neuron.spikes - 1);
    const double mean = static_cast<double>(neuron.last - neuron.first) / intervals;
    cv_sum += std::sqrt(std::max(neuron.interval_squares / intervals - mean * mean, 0.0)) / mean;
    ++cv_count;
  }
  const double neuron_seconds =
      static_cast<double>(neurons_.size()) * static_cast<double>(steps) * dt_ms / 1000;
  if (neuron_seconds > 0) summary.rate_hz = static_cast<double>(summary.spikes) / neuron_seconds;
  if (cv_count > 0) summary.cv_isi = cv_sum / cv_count;
  summary.correlation = mean_correlation(static_cast<double>(divide_up(steps, bin_steps_)));
  return summary;
}

SpikeStatistics::Saved SpikeStatistics::save() const {
  Saved saved{bin_};
  for (const Neuron& neuron : neurons_) {
    saved.firsts.push_back(neuron.first);
    saved.lasts.push_back(neuron.last);
    saved.spikes.push_back(uint64_t{neuron.spikes});
    saved.interval_squares.push_back(neuron.interval_squares);
  }
  for (const auto& [neuron, in_bin] : correlated_) {
    saved.correlated.push_back(neuron);
    saved.in_bin.push_back(in_bin);
  }
  for (size_t i = 0; i < pair(correlated_.size(), 0); ++i) saved.products.push_back(products_[i]);
  return saved;
}

bool SpikeStatistics::restore(const Saved& saved) {
  const size_t slots = saved.correlated.size();
  for (const size_t size :
       {saved.firsts.size(), saved.lasts.size(), saved.spikes.size(), saved.interval_squares.size()}) {
    if (size != neurons_.size()) return false;
  }
  if (slots > kCorrelated || saved.in_bin.size() != slots || saved.products.size() != pair(slots, 0))
    return false;

  bin_ = saved.bin;
  for (size_t i = 0; i < neurons_.size(); ++i)
    neurons_[i] = {saved.firsts[i], saved.lasts[i], saved.interval_squares[i], saved.spikes[i]};
  for (uint32_t slot = 0; slot < slots; ++slot) {
    const uint32_t neuron = saved.correlated[slot];
    if (neuron >= neurons_.size() || neurons_[neuron].slot > 0 || neurons_[neuron].spikes == 0) return false;
    consider(neuron);
    if ((correlated_[slot].in_bin = saved.in_bin[slot]) > 0) active_.push_back(slot);
  }
  for (size_t i = 0; i < saved.products.size(); ++i) products_.add(i, saved.products[i]);
  return true;
}

}  // namespace spikehelm

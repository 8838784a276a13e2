#include "engine/protocol/psth.h"

#include <algorithm>
#include <cmath>

namespace spikehelm {
namespace {

constexpr double kMostSteps = 1e17;  // so that sums of a few times fit 64 bits

size_t bins_for(int64_t steps, int64_t bin_steps) { return (steps + bin_steps - 1) / bin_steps; }

int64_t whole_steps(double ms, double dt_ms) { return std::llround(std::clamp(ms / dt_ms, 1.0, kMostSteps)); }

}  // namespace

PsthBins::PsthBins(double every_ms, double dt_ms, int64_t bin_steps)
    : dt_ms_(dt_ms),
      bin_steps_(bin_steps),
      period_steps_(whole_steps(every_ms, dt_ms)),
      before_(bins_for(whole_steps(std::min(every_ms / 2, kLongestPsthBaselineMs), dt_ms), bin_steps)),
      size_(before_ + bins_for(period_steps_, bin_steps)) {}

int64_t PsthBins::edge(size_t bin) const {
  return std::min((static_cast<int64_t>(bin) - static_cast<int64_t>(before_)) * bin_steps_, period_steps_);
}

std::optional<size_t> PsthBins::bin_of(int64_t step) const {
  if (step <= edge(0) || step > period_steps_) return std::nullopt;
  return (step - edge(0) - 1) / bin_steps_;
}

Psth::Psth(PsthBins bins, std::vector<uint64_t> neurons) : bins_(bins), neurons_(std::move(neurons)) {}

// This is Welford's update, since a sum of squares would lose the small spread of large counts.
void Psth::add(size_t bin, std::span<const uint64_t> spikes) {
  if (bin >= filled()) {
    trials_.resize(bin + 1);
    sums_.resize((bin + 1) * neurons_.size());
  }
  const auto before = static_cast<double>(trials_[bin]++);
  for (size_t group = 0; group < neurons_.size(); ++group) {
    Sums& sums = sums_[bin * neurons_.size() + group];
    if (before > 0) {
      const double distance = static_cast<double>(spikes[group]) - static_cast<double>(sums.spikes) / before;
      sums.squares += distance * distance * before / (before + 1);
    }
    sums.spikes += spikes[group];
  }
}

Psth::Rate Psth::rate(size_t bin, size_t group) const {
  if (trials(bin) == 0 || neurons_[group] == 0) return {NAN, NAN};
  const Sums& sums = sums_[bin * neurons_.size() + group];
  const auto count = static_cast<double>(trials_[bin]);
  const double neuron_ms = static_cast<double>(neurons_[group]) * bins_.width_ms(bin);
  return {1000 * static_cast<double>(sums.spikes) / (count * neuron_ms),
          count > 1 ? 1000 * std::sqrt(sums.squares / (count - 1) / count) / neuron_ms : NAN};
}

}  // namespace spikehelm

#pragma once

#include <span>
#include <vector>

#include "engine/base/aligned.h"
#include "engine/network/stimuli.h"

namespace spikehelm {

// The spikes that a rank has emitted, oldest first, until they are both reported and no longer due anywhere.
class SpikeHistory {
 public:
  // Input spikes at time 0 precede the first step, so they reach their targets as history.
  SpikeHistory(const Network& network, uint32_t rank, uint32_t ranks)
      : longest_delay_(network.longest_delay()) {
    for (uint32_t tile = rank; tile < network.tiles().size(); tile += ranks)
      emit_input_spikes(network, tile, 0, spikes_);
  }

  // In place of what it holds, spikes that an earlier run has reported.
  void restore(std::vector<Spike> spikes) {
    spikes_ = std::move(spikes);
    reported_ = spikes_.size();
  }

  void reserve(size_t count) { spikes_.reserve(count); }
  void add(std::span<const Spike> spikes) { spikes_.insert(spikes_.end(), spikes.begin(), spikes.end()); }
  uint64_t bytes() const { return bytes_of(spikes_); }
  size_t size() const { return spikes_.size(); }
  size_t unreported() const { return spikes_.size() - reported_; }

  // All that may still be due, and perhaps a few more.
  std::span<const Spike> in_flight(Step now) {
    while (expired_ < spikes_.size() && spikes_[expired_].step(now) + longest_delay_ <= now) ++expired_;
    return std::span(spikes_).subspan(expired_);
  }

  std::vector<Spike> take_unreported(Step now) {
    std::vector<Spike> fresh(spikes_.begin() + static_cast<ptrdiff_t>(reported_), spikes_.end());
    if (in_flight(now).size() < expired_)
      spikes_.erase(spikes_.begin(), spikes_.begin() + static_cast<ptrdiff_t>(std::exchange(expired_, 0)));
    reported_ = spikes_.size();
    return fresh;
  }

 private:
  uint32_t longest_delay_;
  std::vector<Spike> spikes_;
  size_t expired_ = 0, reported_ = 0;
};

}  // namespace spikehelm

#pragma once

#include <algorithm>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

// An amount of traffic. Its bytes are useful, unneeded or padding.
struct Volume {
  double messages = 0, bytes = 0, spikes = 0;
  double needed_spikes = 0;  // means nothing unless countsNeeded()

  // `p2p` defines what is needed, so its recordings tell that even without the count.
  static bool countsNeeded(const RunInfo& run, const std::string& exchange) {
    return run.window_steps > 0 || exchange == "p2p";
  }
  static Volume of(const Traffic& pair, bool by_p2p) {
    return {1.0 * pair.messages, 1.0 * pair.bytes, 1.0 * pair.spikes,
            1.0 * (by_p2p ? pair.spikes : std::min(pair.needed_spikes, pair.spikes))};
  }
  static Volume of(const Frame& frame) {
    const bool by_p2p = frame.exchange == "p2p";
    Volume sum;
    for (const Traffic& pair : frame.traffic) sum += of(pair, by_p2p);
    return sum;
  }

  double usefulBytes() const { return Traffic::kSpikeBytes * needed_spikes; }
  double unneededBytes() const { return Traffic::kSpikeBytes * std::max(0.0, spikes - needed_spikes); }
  double paddingBytes() const { return std::max(0.0, bytes - Traffic::kSpikeBytes * spikes); }

  Volume operator*(double by) const { return {by * messages, by * bytes, by * spikes, by * needed_spikes}; }
  Volume& operator+=(const Volume& more) {
    return *this = {messages + more.messages, bytes + more.bytes, spikes + more.spikes,
                    needed_spikes + more.needed_spikes};
  }
};

}  // namespace spikehelm::ui

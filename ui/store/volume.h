#pragma once

#include <algorithm>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

// An amount of traffic. Its bytes are useful spikes, spikes that the receiver does not need, or padding.
struct Volume {
  double messages = 0, bytes = 0, spikes = 0, needed_spikes = 0;
  double payload = 0;  // the bytes of a watched program, which are all taken to be useful

  static Volume of(const Traffic& pair) {
    return {1.0 * pair.messages, 1.0 * pair.bytes, 1.0 * pair.spikes,
            1.0 * std::min(pair.needed_spikes, pair.spikes)};
  }

  static Volume of(const Frame& frame) {
    Volume sum;
    for (const Traffic& pair : frame.traffic) sum += of(pair);
    return sum;
  }

  Volume asPayload() const { return {messages, bytes, 0, 0, bytes}; }

  double usefulBytes() const { return payload + Traffic::kSpikeBytes * needed_spikes; }
  double unneededBytes() const { return Traffic::kSpikeBytes * std::max(0.0, spikes - needed_spikes); }
  double paddingBytes() const { return std::max(0.0, bytes - payload - Traffic::kSpikeBytes * spikes); }

  Volume operator*(double by) const {
    return {by * messages, by * bytes, by * spikes, by * needed_spikes, by * payload};
  }
  Volume& operator+=(const Volume& more) {
    return *this = {messages + more.messages, bytes + more.bytes, spikes + more.spikes,
                    needed_spikes + more.needed_spikes, payload + more.payload};
  }
};

}  // namespace spikehelm::ui

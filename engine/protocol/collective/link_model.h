// What a message costs: latency + size / bandwidth.
#pragma once

#include <span>

#include "engine/protocol/collective/schedule.h"

namespace spikehelm {

struct PingPong {
  uint64_t bytes = 0;
  double one_way_s = 0;
};

struct LinkModel {
  double latency_s = 0, s_per_byte = 0;

  double seconds(double bytes) const { return latency_s + s_per_byte * bytes; }
  double bytes_per_s() const { return 1 / s_per_byte; }
  double crossover_bytes() const { return latency_s / s_per_byte; }  // at which the two terms are equal
};

// By least squares of the relative errors, or the largest sizes alone would decide. Neither term is negative.
LinkModel fit_link(std::span<const PingPong> samples);

// A rank sends one message at a time, and can receive one meanwhile. A round ends with its slowest rank.
double predicted_seconds(const Schedule& schedule, const LinkModel& link);

}  // namespace spikehelm

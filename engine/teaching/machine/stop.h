// The largest machines take seconds to work out, so the work can be cancelled. It then throws this.
#pragma once

#include <exception>
#include <stop_token>

namespace spikehelm {

struct Stopped : std::exception {};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Stopped();
}

}  // namespace spikehelm

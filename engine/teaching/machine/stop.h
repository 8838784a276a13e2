// The largest machines take seconds to work out, so a window must be able to give them up.
#pragma once

#include <exception>
#include <stop_token>

namespace spikehelm {

struct Stopped : std::exception {};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Stopped();
}

}  // namespace spikehelm

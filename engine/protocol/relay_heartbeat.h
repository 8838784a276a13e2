// After the run, the relay sends rank 0 these bytes on a socket of their own, to show that it is not frozen.
#pragma once

namespace spikehelm {

enum class Heartbeat : char {
  working,          // on the last frames, or on finalising scripts
  exiting,          // all is done
  serving_viewers,  // only slow viewers are left, and rank 0 need not wait for them
};

// A script that hangs must not keep a job alive.
constexpr unsigned kSecondsToFinalize = 60;

}  // namespace spikehelm

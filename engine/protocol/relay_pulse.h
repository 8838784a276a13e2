// The bytes by which an ending relay shows rank 0 that it is not frozen. They have a socket of their own.
#pragma once

namespace spikehelm {

enum class Pulse : char {
  working,  // on the last frames, or on finalising scripts
  leaving,  // all is done, and the process is about to exit
  staying,  // the scripts are done, and slow viewers are no reason for the run to wait
};

// A script that hangs must not keep a job alive.
constexpr unsigned kSecondsToFinalize = 60;

}  // namespace spikehelm

// What frames say of a watched program's MPI calls. The members are stored in recordings, as in frame.h.
#pragma once

#include <cstdint>
#include <string>

#include "engine/base/fields.h"

namespace spikehelm {

// The calls of one function from one place, on all ranks. A call counts once it has returned.
struct CallSample {
  std::string function;
  std::string place;  // empty for all the places that are not listed
  uint64_t count = 0, bytes = 0;
  double seconds = 0;
  double wait_s = 0;  // the part of them in which another rank's work was awaited

  void operator+=(const CallSample& more) {
    count += more.count;
    bytes += more.bytes;
    seconds += more.seconds;
    wait_s += more.wait_s;
  }

  SPIKEHELM_FIELDS(function, place, count, bytes, seconds, wait_s)
};

// One rank's time in a phase that MPI_Pcontrol has named.
struct PhaseSample {
  uint32_t phase = 0;  // in Frame::phase_names
  uint32_t rank = 0;
  double wall_s = 0, useful_s = 0;

  SPIKEHELM_FIELDS(phase, rank, wall_s, useful_s)
};

// A call that has lasted long, and has not returned by the end of its frame.
struct BlockedCall {
  uint32_t rank = 0;
  std::string function, place;
  std::string awaited;  // in words, as in "a message with tag 7 from rank 2"
  double seconds = 0;

  SPIKEHELM_FIELDS(rank, function, place, awaited, seconds)
};

}  // namespace spikehelm

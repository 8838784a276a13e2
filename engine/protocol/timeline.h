// Instructions as they really ran. Their members are stored in recordings, as in frame.h.
#pragma once

#include <cstdint>
#include <string>

#include "engine/base/fields.h"

namespace spikehelm {

// The peer of local work, and of a send or receive that is a collective.
constexpr uint32_t kNoPeer = ~0U;

// Times are wall seconds since the ranks started together. A receive lasts from when it is first looked for
// until it has arrived, so receives overlap each other and local work, as a build does.
struct InstructionSpan {
  uint32_t rank = 0;
  uint64_t step = 0;  // before its window, or of its change of plan
  std::string kind;   // an instruction of docs/communication.md, or the function of a watched program
  bool changes_plan = false;
  uint32_t peer = kNoPeer;
  uint64_t bytes = 0;  // sent or received
  double begin_s = 0, end_s = 0;
  double wait_s = 0;  // the first part of a program's call, in which another rank's work was awaited

  SPIKEHELM_FIELDS(rank, step, kind, changes_plan, peer, bytes, begin_s, end_s, wait_s)
};

// Places in Frame::instructions. One between two ranks is a message, from its send to its receive.
struct Dependency {
  uint32_t before = 0, after = 0;
  uint64_t bytes = 0;  // of a watched program's message

  SPIKEHELM_FIELDS(before, after, bytes)
};

}  // namespace spikehelm

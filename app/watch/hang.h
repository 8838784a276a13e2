// Says what each rank of a program that hangs waits in, and for whom.
#pragma once

#include "app/watch/program_state.h"
#include "engine/protocol/calls.h"

namespace spikehelm::watch {

struct Hang {
  std::vector<BlockedCall> blocked;  // those of the cycle come first

  // These are empty unless there is a deadlock. The last rank waits for the first, or has ended.
  std::vector<uint32_t> cycle;
  std::string sentence;
};

Hang find_hang(const ProgramState& program);

}  // namespace spikehelm::watch

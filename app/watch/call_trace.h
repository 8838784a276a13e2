// Turns traced calls into a frame's instructions, with a dependency for each message.
#pragma once

#include "app/watch/program_state.h"
#include "engine/protocol/frame.h"

namespace spikehelm::watch {

// The number of calls that end after `from`, up to `to`.
uint64_t count_calls(ProgramState& program, Nanoseconds from, Nanoseconds to);

// It takes the `most` of those that end first. Times count from `origin`.
void trace_calls(ProgramState& program, Nanoseconds origin, Nanoseconds from, Nanoseconds to, uint64_t most,
                 Frame& frame);

}  // namespace spikehelm::watch

#pragma once

#include "app/watch/program_state.h"
#include "engine/protocol/collective/causal_order.h"

namespace spikehelm::watch {

// The program's first messages, up to the next collective of all ranks, so that a barrier parts the turns of
// a timing loop. It is empty if any call was not traced, or if they pass the limits of causal_order.h.
std::vector<TracedMessage> trace_own_algorithm(const ProgramState& program);

}  // namespace spikehelm::watch

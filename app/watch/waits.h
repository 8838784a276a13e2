// Finds the late senders: how long each rank has waited for another's work, and which rank that was.
#pragma once

#include "app/watch/program_state.h"

namespace spikehelm::watch {

struct Waits {
  std::vector<std::map<uint32_t, Nanoseconds>> by_rank;  // and then by the rank that caused them
  std::map<uint16_t, Nanoseconds> by_site;
};

// A call waits while the rank that it needs is outside MPI. If that rank waits for a third, the third is the
// cause. The rest of a call's time is transfer. It also fills in Event::waited.
Waits find_waits(ProgramState& program, Nanoseconds from, Nanoseconds to);

}  // namespace spikehelm::watch

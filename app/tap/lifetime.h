// Starts and ends the watching of a rank, and follows its phases.
#pragma once

#include "app/tap/rank.h"

namespace spikehelm::tap {

void prepare_watching();                                // before MPI_Init
void begin_watching(Function function, Caller caller);  // after MPI_Init, unless the program is not watched

// The last report leaves while the library finalizes.
void end_watching(Function function, Caller caller);
void await_last_report();

// For MPI_Pcontrol. `name` is whatever stood in the place of a second argument.
void change_phase(Rank& rank, int level, const char* name, Caller caller);

}  // namespace spikehelm::tap

#pragma once

#include "engine/simulation/config.h"

namespace spikehelm {

// The flags that the signals below raise.
Interrupts& signalled();

// From here on, SIGUSR1 asks for a checkpoint, and a file that outgrows its limit gives an error, not a
// signal.
void catch_checkpoint_signal();

// From here on, SIGINT, SIGTERM, SIGHUP and SIGUSR2 ask the run to end in order, with a checkpoint.
void catch_stop_signals();

}  // namespace spikehelm

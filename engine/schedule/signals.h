#pragma once

namespace spikehelm {

// From here on, SIGUSR1 asks for a checkpoint, and a file that outgrows its limit gives an error, not a
// signal.
void catch_checkpoint_signal();
bool checkpoint_signalled();
void forget_checkpoint_signal();

// From here on, SIGINT, SIGTERM, SIGHUP and SIGUSR2 ask the run to end in order, with a checkpoint.
void catch_stop_signals();
bool stop_signalled();

}  // namespace spikehelm

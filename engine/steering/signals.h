#pragma once

namespace spikehelm {

// From here on, SIGINT, SIGTERM, SIGHUP and SIGUSR2 ask the run to end in order.
void catch_stop_signals();
bool stop_signalled();

}  // namespace spikehelm

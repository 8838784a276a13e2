// The relay's end, after the run's. Rank 0 waits for scripts to finalise, but not for slow viewers.
#pragma once

#include <functional>

#include "engine/base/descriptor.h"

namespace spikehelm {

// Runs both jobs side by side, `finalize` on this thread, and sends rank 0 heartbeats meanwhile. If the
// viewers take longer, it tells rank 0 not to wait. Without a `heartbeat` socket it only runs the jobs.
void shut_down_relay(const Descriptor& heartbeat, const std::function<void()>& finalize,
                     const std::function<void()>& serve_viewers);

}  // namespace spikehelm

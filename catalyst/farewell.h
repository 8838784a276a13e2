// The end of a relay, as rank 0 hears of it. Rank 0 waits for scripts, but not for viewers.
#pragma once

#include <functional>

#include "catalyst/channel.h"

namespace spikehelm {

// Runs both jobs side by side, `finalize` on this thread, and beats on `pulse` meanwhile. If the viewers take
// longer, rank 0 is told to go. Without a `pulse` socket it only runs the jobs.
void take_leave(const Descriptor& pulse, const std::function<void()>& finalize,
                const std::function<void()>& serve_viewers);

}  // namespace spikehelm

#pragma once

#include "ui/store/traces.h"
#include "ui/workspaces/load/paged_bars.h"

namespace spikehelm::ui {

// A row for each rank, over wall time from the trace's first instruction. Its upper lane has what the rank
// does in turn, and its lower lanes what is in flight meanwhile.
Plot timelinePlot(const Trace& trace, Page ranks);

}  // namespace spikehelm::ui

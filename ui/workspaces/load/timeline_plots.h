// A trace as a row for each rank, over wall time from its start.
#pragma once

#include "ui/store/traces.h"
#include "ui/workspaces/load/paged_bars.h"

namespace spikehelm::ui {

// A row's upper lane has what the rank does in turn, and its lower lanes what is in flight meanwhile.
Plot instructionsPlot(const Trace& trace, const Page& ranks);

// A watched program's calls, with a line for each message.
Plot callsPlot(const Trace& trace, const Page& ranks);

}  // namespace spikehelm::ui

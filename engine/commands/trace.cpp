#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void trace(Simulation& simulation, const Command& /*command*/, Job& /*job*/) {
  simulation.runner().tracer().trace_next_windows();
}

}  // namespace spikehelm::commands

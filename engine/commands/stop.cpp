#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void stop(Simulation& simulation, const Command& /*command*/, Job& /*job*/) {
  simulation.controller().stop();
}

}  // namespace spikehelm::commands

#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void resume(Simulation& simulation, const Command& /*command*/, Job& /*job*/) {
  simulation.controller().set_paused(false);
}

}  // namespace spikehelm::commands

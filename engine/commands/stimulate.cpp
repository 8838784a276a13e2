#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void stimulate(Simulation& simulation, const Command& command, Job& /*job*/) {
  simulation.runner().stimulate(stimulus_of(command));
}

}  // namespace spikehelm::commands

#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void step(Simulation& simulation, const Command& command, Job& job) {
  simulation.controller().step_for(steps_for(command.number("duration"), simulation.network().model().dt_ms),
                                   job);
}

}  // namespace spikehelm::commands

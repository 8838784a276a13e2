#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void rewind(Simulation& simulation, const Command& command, Job& job) {
  simulation.rewind(to_steps(command.number("time"), simulation.network().model().dt_ms), job);
}

}  // namespace spikehelm::commands

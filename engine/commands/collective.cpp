#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void collective(Simulation& simulation, const Command& command, Job& job) {
  simulation.controller().off_the_clock(
      [&] { simulation.laboratory().run_collective(collective_of(command), job.details); });
}

}  // namespace spikehelm::commands

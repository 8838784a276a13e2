#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void speedup(Simulation& simulation, const Command& command, Job& job) {
  simulation.controller().off_the_clock(
      [&] { simulation.laboratory().run_speedup(command.number("serial"), job.details); });
}

}  // namespace spikehelm::commands

#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void checkpoint(Simulation& simulation, const Command& /*command*/, Job& job) {
  bool stored = false;
  simulation.controller().off_the_clock([&] {
    for (Observer* observer : simulation.observers())
      stored = observer->on_checkpoint(simulation, job) || stored;
  });
  if (!stored) refuse("this simulation has no run folder to write a checkpoint to");
}

}  // namespace spikehelm::commands

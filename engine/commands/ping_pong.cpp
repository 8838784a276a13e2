#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void ping_pong(Simulation& simulation, const Command& /*command*/, Job& job) {
  simulation.controller().off_the_clock([&] { simulation.laboratory().run_ping_pong(job.details); });
}

}  // namespace spikehelm::commands

#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void drive(Simulation& simulation, const Command& /*command*/, Job& job) { simulation.give(job); }

}  // namespace spikehelm::commands

#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void set(Simulation& simulation, const Command& /*command*/, Job& job) { simulation.give(job); }

}  // namespace spikehelm::commands

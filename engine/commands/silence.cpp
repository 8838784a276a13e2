#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void silence(Simulation& simulation, const Command& /*command*/, Job& job) { simulation.give(job); }

}  // namespace spikehelm::commands

#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void balance(Simulation& simulation, const Command& command, Job& /*job*/) {
  if (Advisor* advisor = simulation.advisor()) advisor->set_balance(balance_of(command));
}

}  // namespace spikehelm::commands

#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void speed(Simulation& simulation, const Command& command, Job& /*job*/) {
  simulation.controller().set_speed_limit(command.has("max") ? std::nullopt
                                                             : std::optional(command.number("factor")));
}

}  // namespace spikehelm::commands

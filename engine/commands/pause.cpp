#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void pause(Simulation& simulation, const Command& /*command*/, Job& /*job*/) {
  if (!simulation.controller().can_be_resumed())
    refuse("nothing could resume the run; start it with --listen");
  simulation.controller().set_paused(true);
}

}  // namespace spikehelm::commands

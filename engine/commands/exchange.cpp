#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void exchange(Simulation& simulation, const Command& command, Job& /*job*/) {
  simulation.controller().send_frame();  // so that no frame mixes the traffic of two exchanges
  simulation.runner().set_exchange(command.choice<ExchangeKind>("kind"));
}

}  // namespace spikehelm::commands

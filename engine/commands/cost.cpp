#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void cost(Simulation& simulation, const Command& command, Job& /*job*/) {
  const auto source = command.choice<CostSource>("source");
  simulation.controller().send_frame();  // so that no frame mixes two sources
  simulation.runner().measure_by(source);
  if (Advisor* advisor = simulation.advisor()) advisor->set_source(source);
}

}  // namespace spikehelm::commands

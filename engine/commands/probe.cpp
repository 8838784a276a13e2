#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void probe(Simulation& simulation, const Command& command, Job& /*job*/) {
  simulation.controller().send_frame();  // so that no frame mixes two sets of probes
  Probes& probes = simulation.monitor().probes();
  if (command.has("population")) {
    probes.set(command.text("population"), command.whole_number("id"), command.text("variable"),
               !command.has("off"));
  } else {
    probes.clear();
  }
  simulation.runner().watch(probes.watched());
}

}  // namespace spikehelm::commands

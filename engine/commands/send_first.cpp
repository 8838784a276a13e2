#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void send_first(Simulation& simulation, const Command& command, Job& job) {
  simulation.controller().off_the_clock(
      [&] { simulation.laboratory().run_send_first(command.whole_number("bytes"), job.details); });
}

}  // namespace spikehelm::commands

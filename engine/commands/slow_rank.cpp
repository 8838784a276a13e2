#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void slow_rank(Simulation& simulation, const Command& command, Job& /*job*/) {
  const Communicator& world = simulation.world();
  const uint64_t rank = command.whole_number("rank");
  if (rank >= world.size()) refuse("there is no rank {}; the last is {}", rank, world.size() - 1);
  simulation.controller().send_frame();  // so that no frame mixes two speeds
  if (rank == world.rank()) simulation.runner().set_slowdown(command.number("factor"));
}

}  // namespace spikehelm::commands

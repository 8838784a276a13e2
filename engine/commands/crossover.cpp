#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void crossover(Simulation& simulation, const Command& command, Job& job) {
  const CollectiveSpec spec{.collective = command.choice<Collective>("name"),
                            .bytes = command.whole_number("bytes"),
                            .segments = static_cast<uint32_t>(command.whole_number("segments"))};
  simulation.controller().off_the_clock([&] { simulation.laboratory().run_crossover(spec, job.details); });
}

}  // namespace spikehelm::commands

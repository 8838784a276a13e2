#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void diagnose(Simulation& simulation, const Command& command, Job& job) {
  refuse_span(command);
  simulation.controller().send_frame();  // for the latest measurements
  if (const Advisor* advisor = simulation.advisor()) advisor->describe_load(job.details);
}

}  // namespace spikehelm::commands

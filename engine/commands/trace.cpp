#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void trace(Simulation& simulation, const Command& command, Job& job) {
  Tracer& tracer = simulation.runner().tracer();
  if (!command.has("at")) return tracer.trace_next_windows();
  job.logged = false;
  const double time_ms = command.number("at");
  if (time_ms >= simulation.time_ms())
    refuse("the run is at {} ms, so {} ms is not in its past", simulation.time_ms(), time_ms);
  simulation.controller().send_frame();  // with the instructions that are waiting for one
  if (!tracer.recall(static_cast<Step>(time_ms / simulation.network().model().dt_ms)))
    refuse("the instructions at {} ms are not kept; a run with --listen keeps the newest", time_ms);
}

}  // namespace spikehelm::commands

#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void rebalance(Simulation& simulation, const Command& command, Job& job) {
  using Mode = Balancer::Mode;
  const Mode mode = command.has("undo")                 ? Mode::undo
                    : command.text("mode") == "force"   ? Mode::force
                    : command.text("mode") == "preview" ? Mode::preview
                                                        : Mode::if_worthwhile;
  const Strategy strategy = mode == Mode::undo ? Strategy{} : command.choice<Strategy>("strategy");
  const Stopwatch stall;
  simulation.controller().send_frame();  // for the latest costs
  std::optional<Plan> next = simulation.balancer().plan(strategy, mode, job.details);
  job.details.set("stall_s", stall.elapsed());
  if (next) simulation.controller().begin_change(std::move(*next), job, stall);
}

}  // namespace spikehelm::commands

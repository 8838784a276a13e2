#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void memory_level(Simulation& simulation, const Command& command, Job& job) {
  const Stopwatch stall;
  Plan next = simulation.plan();
  next.level = command.choice<MemoryLevel>("level");
  const std::string note = note_on_stored_projections(simulation.network().model());
  if (next.level == MemoryLevel::procedural && !note.empty()) job.details.set("note", note);
  job.details.set("stall_s", 0.0);
  if (next.level == simulation.plan().level) return;
  if (const std::string shortage = simulation.memory().admit(next); !shortage.empty())
    throw InputError(shortage);
  simulation.controller().begin_change(std::move(next), job, stall);
}

}  // namespace spikehelm::commands

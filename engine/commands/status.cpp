#include "engine/simulation/simulation.h"

namespace spikehelm::commands {

void status(Simulation& simulation, const Command& /*command*/, Job& job) {
  simulation.controller().send_frame();
  const uint64_t snapshot_bytes = simulation.world().sum(simulation.snapshots().bytes());
  if (!simulation.world().is_root()) return;
  uint64_t rss_bytes = 0;
  for (const RankSample& rank : simulation.monitor().totals().ranks) rss_bytes += rank.rss_bytes;
  job.details.set("paused", simulation.controller().paused());
  job.details.set("spikes", simulation.spikes());
  job.details.set("spike_digest", format_digest(simulation.digest()));
  job.details.set("rss_bytes", rss_bytes);
  job.details.set("ranks", uint64_t{simulation.world().size()});
  job.details.set("memory_level", name_of(simulation.plan().level));
  job.details.set("exchange", name_of(simulation.runner().exchange_kind()));
  simulation.advisor()->describe_status(job.details);
  job.details.set("snapshots", simulation.snapshots().count());
  job.details.set("snapshot_bytes", snapshot_bytes);
  job.details.set("snapshot_s", simulation.snapshots().spent_s());
}

}  // namespace spikehelm::commands

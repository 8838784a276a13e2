#pragma once

#include <deque>

#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/run/options.h"
#include "engine/output/run/run_folder.h"
#include "engine/simulation/simulation.h"

namespace spikehelm {

// Writes a run's checkpoints, and removes the older periodic ones.
class Checkpointer {
 public:
  Checkpointer(const Simulation& simulation, const RunOptions& options);  // all ranks call it

  // All ranks call it. Only rank 0 has the run's outcomes. Throws InputError on all ranks if
  // it cannot be written, and then leaves nothing behind.
  void save(Simulation& simulation, Job& job, RunFolder& folder, const std::vector<Outcome>& outcomes);

 private:
  void describe(SavedRun& run, const Model& model);
  void update_past(const RunFolder& folder, const std::vector<Outcome>& outcomes);
  void prune(const std::filesystem::path& folder, Step now, bool by_interval);

  const RunOptions& options_;
  std::optional<uint64_t> fingerprint_;
  std::optional<Step> last_asked_;  // of the last one that somebody asked for
  std::deque<Step> by_interval_;

  // The commands so far, without the interval's own, which would make each checkpoint larger than the last.
  SavedPast past_;
  size_t outcomes_seen_ = 0, log_bytes_seen_ = 0;
  bool last_by_interval_ = false;
};

}  // namespace spikehelm

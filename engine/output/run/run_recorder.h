#pragma once

#include <deque>

#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/run/options.h"
#include "engine/output/run/run_folder.h"
#include "engine/simulation/simulation.h"

namespace spikehelm {

// Writes a simulation's run folder and checkpoints. All ranks make it, attach it and finish it together.
class RunRecorder final : public Observer {
 public:
  // Throws SharedFailure.
  RunRecorder(const Simulation& simulation, const RunOptions& options);

  RunFolder& folder() { return folder_; }

  // Takes over the commands of the run that this one resumes. It is for rank 0.
  void continue_from(const SavedPast& past);

  // Completes the files and writes the report. Throws SharedFailure.
  void finish(const Summary& summary);

  void on_activity(const RankActivity& activity) override;
  // Throws InputError on all ranks if the checkpoint cannot be written, and then leaves nothing behind.
  bool on_checkpoint(Simulation& simulation, Job& job) override;
  // Throws InputError on all ranks if the branch cannot be saved, and then has changed nothing.
  void on_rewind(const Rewind& rewind, Job& job) override;
  void on_construction(const ConstructionProgress& progress) override;
  void on_built() override { remove_construction(folder_.path()); }
  void on_frame(const Frame& frame, const std::string& encoded) override;
  void on_log_line(const std::string& line) override;

 private:
  void add_outcomes(const std::vector<Outcome>& outcomes);
  void describe(SavedRun& run);
  void prune(Step now, bool by_interval);

  const Simulation& simulation_;
  const RunOptions& options_;
  RunFolder folder_;
  std::vector<Outcome> outcomes_;  // of the present line
  std::optional<uint64_t> fingerprint_;
  uint32_t revisions_ = 0;          // of the model that has that fingerprint
  std::optional<Step> last_asked_;  // of the last checkpoint that somebody asked for
  std::deque<Step> by_interval_;

  // The commands so far, without the interval's own, which would make each checkpoint larger than the last.
  SavedPast past_;
  bool omit_next_line_ = false;  // a periodic checkpoint is logged right after it is written
};

}  // namespace spikehelm

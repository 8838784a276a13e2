#pragma once

#include "engine/output/run/checkpointer.h"
#include "engine/output/run/run_folder.h"

namespace spikehelm {

// Writes a simulation's run folder. All ranks make it, attach it and finish it together.
class RunRecorder final : public Observer {
 public:
  // Throws SharedFailure.
  RunRecorder(const Simulation& simulation, const RunOptions& options);

  RunFolder& folder() { return folder_; }

  // Takes over the commands of the run that this one resumes. It is for rank 0.
  void continue_from(SavedPast past);

  // Completes the files and writes the report. Throws SharedFailure.
  void finish(const Summary& summary);

  void on_activity(const RankActivity& activity) override;
  bool on_checkpoint(Simulation& simulation, Job& job) override;
  void on_construction(const ConstructionProgress& progress) override;
  void on_built() override { remove_construction(folder_.path()); }
  void on_frame(const Frame& frame, const std::string& encoded) override;
  void on_log_line(const std::string& line) override { folder_.log(line); }

 private:
  const Simulation& simulation_;
  const RunOptions& options_;
  RunFolder folder_;
  Checkpointer checkpointer_;
  std::vector<Outcome> outcomes_;  // of the whole run
};

}  // namespace spikehelm

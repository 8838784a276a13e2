#pragma once

#include "engine/output/checkpoint/checkpoint_reader.h"
#include "engine/output/run/earlier_frames.h"
#include "engine/output/run/run_recorder.h"

namespace spikehelm {

// Takes a run from its checkpoint to its first step.
class Resumption {
 public:
  // All ranks call it. Throws SharedFailure.
  Resumption(const RunOptions& asked, const Communicator& world);

  // The options that were asked for, and the checkpoint's for the rest. These four throw InputError.
  RunOptions complete(RunOptions options) const;
  void require_end(const RunOptions& options) const;
  void fit(Model& model, const RunOptions& options) const;  // to what a checkpoint of format 1 holds
  uint32_t largest_tile(const Model& model, const RunOptions& options) const;

  // All ranks call these, and they throw SharedFailure. The first checks the model, restores its state and
  // notes what has carried over. The second gives the new run folder all that the old one had up to the
  // checkpoint, and returns to rank 0 the last of those frames, as many as a relay keeps.
  void restore(Simulation& simulation, const RunOptions& options);
  std::deque<std::string> carry_over(Simulation& simulation, RunRecorder& recorder,
                                     const RunOptions& options);

 private:
  void complete_script(RunOptions& options) const;
  [[noreturn]] void refuse_model(const RunOptions& options) const;
  void check(const Network& network, const RunOptions& options) const;

  const Communicator& world_;
  OpenCheckpoint checkpoint_;
  const SavedRun& saved_ = checkpoint_.run;
  std::optional<EarlierFrames> earlier_frames_;  // on rank 0
};

}  // namespace spikehelm

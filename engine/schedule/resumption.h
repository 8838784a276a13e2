#pragma once

#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/schedule/monitor.h"

namespace spikehelm {

// Takes a run from its checkpoint to its first step. Only rank 0 touches the disk.
class Resumption {
 public:
  // All ranks call it. Throws SharedFailure.
  Resumption(const RunOptions& asked, const Communicator& world);

  const SavedRun& saved() const { return saved_; }

  // The options that were asked for, and the checkpoint's for the rest. These three throw InputError.
  RunOptions complete(RunOptions options) const;
  void fit(Model& model, const RunOptions& options) const;  // to what a checkpoint of format 1 holds
  void check(const Network& network, const RunOptions& options, const Timeline& timeline);

  // All ranks call it, before the first plan is installed. `outputs` is null except on rank 0. Throws
  // SharedFailure.
  void restore(const Network& network, const Placement& placement, Simulator& simulator,
               Monitor::Outputs* outputs, const RunOptions& options);

 private:
  void complete_script(RunOptions& options) const;
  [[noreturn]] void refuse_model(const RunOptions& options) const;
  bool tile_fits(const Network& network, uint32_t tile) const;
  bool has_structure_of(const Network& network);
  std::vector<Spike> restore_past(const Network& network, Monitor::Outputs& outputs);
  std::vector<float> read_tiles(const Network& network, TileRange batch);

  const Communicator& world_;
  std::optional<CheckpointReader> reader_;
  std::string name_;
  SavedRun saved_;
};

}  // namespace spikehelm

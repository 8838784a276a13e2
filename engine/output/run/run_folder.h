#pragma once

#include <optional>

#include "engine/output/checkpoint/folder_access.h"
#include "engine/output/results/folder_lock.h"
#include "engine/output/results/journal.h"
#include "engine/output/results/layout.h"
#include "engine/output/run/branch_queue.h"
#include "engine/output/run/recording_file.h"
#include "engine/simulation/observer.h"

namespace spikehelm {

// The files of one run. The report comes last, so a folder that has one is whole. Unless a function says
// otherwise, all ranks call it together, and it throws SharedFailure.
class RunFolder {
 public:
  // Without a path, it is a new folder under runs/. It refuses a folder that holds a run that is still going,
  // or an earlier run unless `force` is set. The recording starts with rank 0's `first_message`.
  RunFolder(const Communicator& world, const std::optional<std::filesystem::path>& path, const Model& model,
            bool force, bool record_spikes, std::string_view first_message);

  // These are local.
  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path connection_file() const { return path_ / kConnectionFile; }
  const FolderAccess& access() const { return *access_; }
  results::JournalWriter* journal() { return journal_ ? &*journal_ : nullptr; }  // if this rank writes a part

  // These are for rank 0 alone.
  RecordingFile& recording() { return *recording_; }
  void log(std::string_view lines) { commands_->append(lines); }

  // Adds what this rank's neurons did since the last call to the journal.
  void write_steps(Step end, std::span<const RecordedSpike> spikes, std::span<const Potential> potentials);

  // Call it before writing a checkpoint, which relies on the journal.
  void sync_journal();

  // All ranks call it with the folder that is to have the present weights.
  using SaveWeights = std::function<void(const std::filesystem::path&)>;

  // Saves the present line as a branch with rank 0's `report`, and cuts the run's own files back. If the
  // branch cannot be saved, it throws InputError on all ranks and has changed nothing.
  void rewind(const Rewind& rewind, std::string_view report, const SaveWeights& save_weights);

  // Makes the HDF5 files, saves the weights, and writes rank 0's `report`. The journal goes once the disk has
  // all the rest, unless a checkpoint or an unfinished branch needs it.
  void finish(std::string_view report, const SaveWeights& save_weights = {});

 private:
  void find_direct_ranks(const Communicator& world, uint64_t run_id);
  void make_result_files(const Communicator& ranks, uint64_t digest);

  struct Branching;
  void save_journal_ends(const Communicator& ranks, Branching& branching);
  void save_branch(Branching& branching);
  void cut_back(Branching& branching);
  void drop_after(Step end);

  std::filesystem::path path_;
  const Model& model_;
  bool has_journal_, journal_synced_ = false;
  Descriptor lock_;
  std::optional<FolderAccess> access_;
  std::optional<results::JournalWriter> journal_;
  std::optional<RecordingFile> recording_;
  std::optional<AppendFile> commands_;
  BranchQueue branches_;
  Step last_fork_ = 0;
};

}  // namespace spikehelm

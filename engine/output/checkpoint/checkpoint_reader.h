#pragma once

#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/checkpoint/folder_access.h"
#include "engine/output/checkpoint/migration.h"

namespace spikehelm {

// One rank's view of a checkpoint of any format.
class CheckpointReader {
 public:
  // Reads the sections that come before the tiles. Throws InputError.
  explicit CheckpointReader(const std::filesystem::path& file);

  // The ranks share the work of checking the tiles, and the journal up to the checkpoint if it is needed for
  // spikes or potentials. Throws SharedFailure.
  void check(const Communicator& ranks, bool with_spikes);

  const std::filesystem::path& path() const { return sections_.path(); }
  std::filesystem::path run_folder() const;
  const SavedRun& run() const { return run_; }
  const SavedPast& past() const { return past_; }

  // The model as the journal describes it, if check() has needed the journal.
  const std::optional<Model>& outline() const { return outline_; }

  // False if the model has other sizes than an older format's sections. A TileSnapshot is checked when it is
  // restored.
  bool fits(const Network& network) const { return !old_ || old_->fit(network, old_tile_bytes_); }
  TileSnapshot read_tile(const Network& network, uint32_t tile);

 private:
  std::string tile_section(uint64_t tile);
  void check_journal(const Communicator& ranks, bool with_spikes);

  results::SectionReader sections_;
  SavedRun run_;
  SavedPast past_;
  std::vector<uint64_t> tile_offsets_;  // and then the file's end
  uint64_t sections_before_tiles_ = kSectionsBeforeTiles;
  std::optional<Model> outline_;
  std::optional<OldTiles> old_;
  std::vector<uint64_t> old_tile_bytes_;
};

// A checked checkpoint, as all ranks have opened it together.
struct OpenCheckpoint {
  // `place` is a checkpoint, or a run folder for its newest. The SharedFailure for a damaged one offers the
  // newest earlier one that is whole.
  OpenCheckpoint(const Communicator& world, const std::filesystem::path& place, bool with_spikes);

  std::string name;
  SavedRun run;
  std::optional<CheckpointReader> reader;  // on the direct ranks
  std::optional<FolderAccess> access;
};

}  // namespace spikehelm

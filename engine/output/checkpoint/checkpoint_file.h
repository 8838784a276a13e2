// A checkpoint's sections are a SavedRun, a SavedPast and a TileSnapshot for each tile.
#pragma once

#include "engine/output/checkpoint/migration.h"
#include "engine/output/results/section_file.h"
#include "engine/protocol/outcome.h"

namespace spikehelm {

constexpr uint32_t kCheckpointFormat = 3;

// The commands so far. Earlier periodic checkpoints are left out.
struct SavedPast {
  std::vector<Outcome> outcomes;
  std::string log;  // commands.log, without its first line

  static void fields(auto& self, auto&& visit) {
    visit("outcomes", self.outcomes);
    visit("log", self.log);
  }
};

// The whole checkpoints in a run folder, newest first.
std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& run_folder);

// These and any half-written one.
void remove_checkpoints(const std::filesystem::path& run_folder);

// It has a temporary name until commit(), and is removed if it never gets there.
class CheckpointWriter {
 public:
  CheckpointWriter(const std::filesystem::path& run_folder, Step step, uint32_t format = kCheckpointFormat);
  CheckpointWriter(const CheckpointWriter&) = delete;
  CheckpointWriter& operator=(const CheckpointWriter&) = delete;
  ~CheckpointWriter();

  static std::filesystem::path name_for(Step step);  // within the run folder

  results::SectionWriter& sections() { return *sections_; }
  void commit();

 private:
  void discard() const;

  std::filesystem::path path_, partial_;
  std::optional<results::SectionWriter> sections_;
};

class CheckpointReader {
 public:
  // Checks all of the file, and with `with_spikes` or recorded potentials the journal up to its step. Throws
  // InputError.
  CheckpointReader(const std::filesystem::path& file, bool with_spikes);

  const std::filesystem::path& path() const { return sections_.path(); }
  std::filesystem::path run_folder() const;
  const SavedRun& run() const { return run_; }

  // The model as the journal describes it, if the journal is needed.
  const std::optional<Model>& outline() const { return outline_; }
  const SavedPast& past() const { return past_; }

  // False if the model has other sizes than an older format's sections. A TileSnapshot is checked when it is
  // restored.
  bool fits(const Network& network) const { return !old_ || old_->fit(network, tile_bytes_); }
  TileSnapshot next_tile(const Network& network);

  void copy_to(const std::filesystem::path& folder);  // of another run

 private:
  void check_journal(bool with_spikes);

  results::SectionReader sections_;
  SavedRun run_;
  std::optional<Model> outline_;
  SavedPast past_;
  std::optional<OldTiles> old_;
  std::vector<uint64_t> tile_bytes_;
  uint32_t next_tile_ = 0;
};

// `place` is a checkpoint, or a run folder for its newest. The InputError for a damaged one offers the newest
// earlier one that is whole.
CheckpointReader open_checkpoint(const std::filesystem::path& place, bool with_spikes);

}  // namespace spikehelm

// A checkpoint's sections are a SavedRun, a SavedPast, each population's statistics and each tile's state.
#pragma once

#include "engine/checkpoint/saved.h"
#include "engine/results/section_file.h"

namespace spikehelm {

// The whole checkpoints in a run folder, newest first.
std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& run_folder);

// These and any half-written one.
void remove_checkpoints(const std::filesystem::path& run_folder);

// It has a temporary name until commit(), and is removed if it never gets there.
class CheckpointWriter {
 public:
  CheckpointWriter(const std::filesystem::path& run_folder, Step step);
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

  results::SectionReader& sections() { return sections_; }  // those after the SavedRun

  void copy_to(const std::filesystem::path& folder);  // of another run

 private:
  void check_journal(bool with_spikes) const;

  results::SectionReader sections_;
  SavedRun run_;
};

// `place` is a checkpoint, or a run folder for its newest. The InputError for a damaged one offers the newest
// earlier one that is whole.
CheckpointReader open_checkpoint(const std::filesystem::path& place, bool with_spikes);

}  // namespace spikehelm

// A checkpoint's sections are a SavedRun, the SavedPasts, each population's statistics and each tile's state.
#pragma once

#include "engine/output/checkpoint/saved.h"
#include "engine/output/results/section_file.h"

namespace spikehelm {

constexpr uint32_t kCheckpointFormat = 2;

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
  const std::vector<uint64_t>& tile_bytes() const { return tile_bytes_; }
  std::vector<uint64_t> simulated_neurons();  // by population; call it before sections()

  results::SectionReader& sections() { return sections_; }  // those after the SavedRun

  void copy_to(const std::filesystem::path& folder);  // of another run

 private:
  void check_journal(bool with_spikes);
  void return_to_past();

  results::SectionReader sections_;
  SavedRun run_;
  std::optional<Model> outline_;
  std::vector<uint64_t> tile_bytes_;
};

// `place` is a checkpoint, or a run folder for its newest. The InputError for a damaged one offers the newest
// earlier one that is whole.
CheckpointReader open_checkpoint(const std::filesystem::path& place, bool with_spikes);

}  // namespace spikehelm

// A run's spikes and potentials once more, in a form that survives a kill at any moment, as HDF5 does not.
// A resumed run and `spikehelm recover` write their HDF5 files from it.
#pragma once

#include <span>

#include "engine/model/model.h"
#include "engine/network/spike.h"
#include "engine/output/results/section_file.h"

namespace spikehelm::results {

class JournalWriter {
 public:
  JournalWriter(std::filesystem::path path, const Model& model, bool with_spikes);

  // The steps since the last call, up to `end`, in the forms that the HDF5 writers take.
  void add(Step end, std::span<const RecordedSpike> spikes, std::span<const float> potentials);
  void sync() { file_.sync(); }
  void close() { file_.close(); }

 private:
  SectionWriter file_;
  bool with_spikes_;
  std::vector<uint64_t> first_neurons_;
  Step end_ = 0;
};

// Every failure is an InputError that names the file.
class JournalReader {
 public:
  struct Stretch {
    Step end = 0;
    std::vector<RecordedSpike> spikes;
    std::vector<float> potentials;
  };

  explicit JournalReader(std::filesystem::path path);

  // Of the run's model, it has what the HDF5 writers need.
  const Model& outline() const { return outline_; }
  bool has_spikes() const { return with_spikes_; }

  std::optional<Stretch> next();  // empty after the last whole one

  // Of what has been read.
  Step end() const { return end_; }
  uint64_t digest() const { return digest_; }

  [[noreturn]] void damaged(std::string_view cause) const { file_.damaged(cause); }

 private:
  SectionReader file_;
  Model outline_;
  bool with_spikes_ = false;
  std::vector<uint64_t> first_neurons_;
  size_t columns_ = 0;
  Step end_ = 0;
  uint64_t digest_ = 0;
};

// Whether the result files of two models have the same form.
bool records_alike(const Model& a, const Model& b);

// Writes a run's HDF5 files afresh where the journal has more, and returns a line for the user. Throws
// InputError, after doing what it can, if the journal ends before the run did.
std::string recover_run(const std::filesystem::path& folder);

}  // namespace spikehelm::results

#pragma once

#include <functional>

#include "engine/output/results/stored_file.h"

namespace spikehelm::results {

// Streams a run's voltages.h5 or the file of another variable, with bounded memory. Every failure is an
// InputError.
class VoltageReader {
 public:
  explicit VoltageReader(const StoredRun& run, std::string_view variable = kPotentialName);

  const StoredFile& file() const { return file_; }
  const std::string& unit() const { return unit_; }
  const std::vector<uint64_t>& ids_of(size_t group) const { return tables_[group].ids; }

  // Reads the whole file, so that damage is found before any value is used.
  void check();

  // By step, and then by the groups of file().nodes().
  using Visit = std::function<void(Step step, size_t group, std::span<const float> potentials)>;
  void for_each_row(const Visit& visit);

 private:
  struct Table {
    std::vector<uint64_t> ids;
    hdf5::Handle data;
    std::vector<float> block;
  };

  StoredFile file_;
  std::vector<Table> tables_;
  uint64_t columns_ = 0;
  std::string unit_ = "mV";
};

}  // namespace spikehelm::results

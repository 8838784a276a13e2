#pragma once

#include "engine/base/error.h"
#include "engine/network/time_grid.h"
#include "engine/results/hdf5.h"
#include "engine/results/stored_run.h"

namespace spikehelm::results {

struct StoredPopulation {
  std::string name, group;  // the group is a path in the file
  uint64_t neurons = 0, order = 0;
};

// What spikes.h5 and voltages.h5 have in common, checked against the run's report if it has one.
class StoredFile {
 public:
  // `top` is the group that holds the populations. Throws InputError.
  StoredFile(const StoredRun& run, std::string_view name, const std::string& top);

  const hdf5::Handle& root() const { return root_; }
  const TimeGrid& grid() const { return grid_; }
  Step end() const { return end_; }
  const std::vector<StoredPopulation>& populations() const { return populations_; }  // in model order

  [[noreturn]] void damaged(std::string_view cause) const;

  // All reading happens inside `work`, so that a failure names the file.
  void read(auto work) const {
    try {
      work();
    } catch (const hdf5::Error& error) {
      damaged(error.what());
    }
  }

 private:
  void read_header();
  void read_populations(const std::string& top);
  void check_against(const StoredReport& report) const;

  std::filesystem::path path_;
  bool recoverable_;
  hdf5::Handle root_;
  TimeGrid grid_{1};
  Step end_ = 0;
  std::vector<StoredPopulation> populations_;
};

}  // namespace spikehelm::results

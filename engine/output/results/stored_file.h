#pragma once

#include "engine/base/error.h"
#include "engine/formats/hdf5/hdf5.h"
#include "engine/network/time_grid.h"
#include "engine/output/results/node_map.h"
#include "engine/output/results/stored_run.h"

namespace spikehelm::results {

// What spikes.h5 and the files of recorded variables have in common, checked against the run's report if it
// has one.
class StoredFile {
 public:
  // `top` is the group that holds the populations. Throws InputError.
  StoredFile(const StoredRun& run, std::string_view name, std::string top);

  const TimeGrid& grid() const { return grid_; }
  Step end() const { return end_; }
  const NodeMap& nodes() const { return nodes_; }
  hdf5::Handle open(const NodeMap::Group& group, std::string_view dataset) const {
    return hdf5::open(root_, fmt::format("{}/{}/{}", top_, group_name(group.name), dataset));
  }

  // Compares the checksum of all up to end() with the file's own, which format 1 lacks.
  bool has_checksum() const { return checksum_.has_value(); }
  void check_contents(uint64_t checksum) const;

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
  void read_nodes();
  void check_against(const StoredReport& report) const;

  std::filesystem::path path_;
  std::string top_;
  bool recoverable_;
  hdf5::Handle root_;
  TimeGrid grid_{1};
  Step end_ = 0;
  std::optional<uint64_t> checksum_;
  NodeMap nodes_;
};

}  // namespace spikehelm::results

// An HDF5 file that is written as a run goes, and is readable whenever its writer is not in a call. It is
// locked against other programs, which cannot know when that is.
#pragma once

#include <functional>

#include "engine/formats/hdf5/hdf5.h"
#include "engine/network/time_grid.h"
#include "engine/output/results/node_map.h"

namespace spikehelm::results {

class GrowingFile {
 public:
  GrowingFile(std::filesystem::path path, double dt_ms);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  const hdf5::Handle& root() const { return root_; }
  const TimeGrid& grid() const { return grid_; }
  bool is_writable() const { return root_.is_open() && !failed_; }

  // All writing happens inside `work`. A failure names the file, and nothing more is written after it.
  void change(const std::function<void()>& work);

  // Call it before writing that many bytes. HDF5 cannot leave a file in order once the disk is full, so we
  // must find out first.
  void reserve(uint64_t bytes);

  hdf5::Handle add_group(const std::string& path, const NodeMap& nodes, const NodeMap::Group& group);

  // Everything up to this step is in the file, and has this checksum. Call it once the groups are there too.
  void mark_end(Step end, uint64_t checksum);

  // Once its datasets are closed. The disk has the file when this returns.
  void close(bool complete);

  // How long written data may wait in a buffer. Emptying them all takes longer with more populations.
  static double patience_s(size_t populations);

 private:
  void flush();
  [[noreturn]] void give_up(const char* cause);
  void release_room() const;

  std::filesystem::path path_;
  TimeGrid grid_;
  hdf5::Handle root_;
  int descriptor_ = -1;
  uint64_t reserved_ = 0;
  uint64_t checksum_of_groups_ = 0;
  std::optional<Step> end_;
  bool failed_ = false;
};

// A dataset that starts empty and takes its storage from its first rows: a short run gets no padding, and a
// busy one large chunks.
class GrowingDataset {
 public:
  struct Form {
    hdf5::Type type = hdf5::Type::float64;
    uint64_t columns = 0;  // 0 for a list
    const char* units = nullptr;
    uint64_t least_chunk_rows = 1, most_chunk_rows = 1;
    bool stays_open = true;  // faster, at some kB each
    const char* variable = nullptr;
  };

  GrowingDataset(const hdf5::Handle& root, std::string path, const Form& form);

  uint64_t rows() const { return rows_; }
  void append(const hdf5::Handle& root, const void* values, uint64_t rows, bool last);

 private:
  hdf5::Handle create(const hdf5::Handle& root, uint64_t rows, uint64_t chunk_rows) const;

  std::string path_;
  Form form_;
  hdf5::Handle dataset_;
  uint64_t rows_ = 0;
};

}  // namespace spikehelm::results

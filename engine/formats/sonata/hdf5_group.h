// Reads lists of numbers and texts from a user's HDF5 file. Every fault is an InputError that names the file
// and the dataset. Nothing outside the file is opened.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "engine/formats/common/memory_budget.h"
#include "engine/formats/hdf5/hdf5.h"

namespace spikehelm::sonata {

// One of the two lists is filled.
struct Column {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  bool single_precision = false;

  size_t size() const { return numbers.size() + texts.size(); }
  uint64_t bytes_per_text() const;  // at most
};

struct Rows {
  uint64_t first = 0, count = 0;
};

class Hdf5Group {
 public:
  // The file's root group.
  Hdf5Group(const std::filesystem::path& file, MemoryBudget& budget);

  MemoryBudget& budget() const { return *budget_; }

  std::vector<std::string> members() const;  // in alphabetical order
  bool has(const std::string& name) const;
  bool has_group(const std::string& name) const;
  Hdf5Group group(const std::string& name) const;

  // A dataset's length is checked against `most` and against the size of the file.
  uint64_t length(const std::string& name, uint64_t most) const;
  void expect_length(const std::string& name, uint64_t count) const;

  // The rows must lie within the dataset's length.
  Column column(const std::string& name, Rows rows) const;
  std::vector<double> numbers(const std::string& name, Rows rows) const;
  std::vector<double> ids(const std::string& name, Rows rows) const;  // whole numbers from 0

  // The values in `rows`, which may be in any order and far apart.
  Column gather(const std::string& name, std::span<const uint32_t> rows) const;

  std::optional<std::string> text_attribute(const std::string& dataset, const std::string& name) const;

  // As in "nodes.h5: /nodes/v1/node_id".
  std::string place(const std::string& name = "") const;

  template <class... Args>
  [[noreturn]] void refuse(const std::string& name, fmt::format_string<Args...> format,
                           Args&&... args) const {
    spikehelm::refuse("{}: {}", place(name), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  // Runs `work`, and turns an hdf5::Error into an InputError that names the member.
  auto reading(const std::string& name, const auto& work) const;

  hdf5::Handle open(const std::string& name) const;
  hdf5::DatasetInfo check_list(const std::string& name, const hdf5::Handle& dataset,
                               uint64_t most = UINT64_MAX) const;
  Column read(const std::string& name, const hdf5::Handle& dataset, const hdf5::DatasetInfo& info,
              Rows rows) const;

  MemoryBudget* budget_;
  std::string file_, path_;
  uint64_t file_bytes_ = 0;
  std::shared_ptr<const hdf5::Handle> handle_;
};

}  // namespace spikehelm::sonata

// Reads lists of numbers and texts from a user's HDF5 file. Every fault is an InputError that names the file
// and the dataset. Nothing outside the file is opened.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.h"

namespace spikehelm::sonata {

// One of the two lists is filled.
struct Column {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  bool single_precision = false;

  size_t size() const { return numbers.size() + texts.size(); }
};

class Hdf5Group {
 public:
  // The file's root group.
  explicit Hdf5Group(const std::filesystem::path& file);

  std::vector<std::string> members() const;  // in alphabetical order
  bool has(const std::string& name) const;
  bool has_group(const std::string& name) const;
  Hdf5Group group(const std::string& name) const;

  // `most` is checked, like the size of the file, before memory is taken.
  Column column(const std::string& name, uint64_t most) const;
  std::vector<double> numbers(const std::string& name, uint64_t most) const;
  std::vector<double> ids(const std::string& name, uint64_t most) const;       // whole numbers from 0
  std::vector<double> ids_for(const std::string& name, uint64_t count) const;  // exactly `count` of them

  std::optional<std::string> text_attribute(const std::string& dataset, const std::string& name) const;

  // As in "nodes.h5: /nodes/v1/node_id".
  std::string place(const std::string& name = "") const;

  template <class... Args>
  [[noreturn]] void refuse(const std::string& name, fmt::format_string<Args...> format,
                           Args&&... args) const {
    spikehelm::refuse("{}: {}", place(name), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  class Handle;

  Handle open(const std::string& name) const;
  uint64_t checked_length(const std::string& name, const Handle& dataset, uint64_t most) const;

  std::string file_, path_;
  uint64_t file_bytes_ = 0;
  std::shared_ptr<const Handle> handle_;
};

// Refuses, starting with `place`, if the machine cannot give that much memory.
void check_memory(const std::string& place, uint64_t bytes);

}  // namespace spikehelm::sonata

// The nodes or edges of one population. Each takes an attribute from its group in the HDF5 file, or else from
// its row of the type table.
#pragma once

#include <functional>
#include <set>

#include "engine/formats/sonata/hdf5_group.h"
#include "engine/formats/sonata/notes.h"
#include "engine/formats/sonata/table.h"
#include "engine/model/distribution.h"

namespace spikehelm::sonata {

class Elements;

// The most memory that a selected element takes, with its attributes.
constexpr uint64_t kBytesPerSelectedElement = 128;

// One attribute of the selected elements, which count from 0. It must not outlive their selection.
class Attribute {
 public:
  bool exists() const;
  bool is_own(size_t element) const;  // whether the value comes from the group, and not from the type
  bool is_single_precision(size_t element) const;

  std::string_view text(size_t element) const;  // empty if there is none; refuses a number
  bool is_text(size_t element) const;           // true for every cell of the type table
  std::optional<double> number(size_t element) const;
  std::optional<double> number(size_t element, Range allowed) const;

  const std::string& name() const { return name_; }
  std::string place(size_t element) const;

  template <class... Args>
  [[noreturn]] void refuse(size_t element, fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", place(element), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  friend class Elements;
  struct Stored {
    Column column;
    std::string place;  // empty if the group lacks the attribute
  };

  const Stored& stored(size_t element) const;

  const Elements* elements_ = nullptr;
  std::string name_;
  std::vector<Stored> by_group_;
  std::optional<size_t> type_column_;
  mutable std::vector<std::optional<double>> type_numbers_;  // read on first use
};

class Elements {
 public:
  // `noun` is "node" or "edge". `types` is null if the configuration names no type table.
  Elements(const Hdf5Group& all, const std::string& name, std::string noun,
           std::shared_ptr<const Table> types, uint64_t most);

  const Hdf5Group& group() const { return group_; }
  size_t size() const { return size_; }

  // Reads the types and groups of these elements, in place of the earlier ones'.
  void select(Rows rows);

  bool has(const std::string& name) const;  // whether the type table or any group has this attribute
  // Whether any element's attribute may have a text that passes the test. The groups' values are not read.
  bool may_have(const std::string& name, const std::function<bool(std::string_view)>& test) const;
  Attribute attribute(const std::string& name);
  // From the groups' dynamics_params.
  Attribute parameter(const std::string& name) const { return read_groups(name, true); }
  std::set<std::string> parameter_names() const;

  // The attributes that nobody has asked for.
  std::set<std::string> unused() const;
  void note_unused(Notes& notes) const;

 private:
  friend class Attribute;
  struct Group {
    Hdf5Group stored;
    std::vector<uint32_t> rows;  // of the selected elements
  };

  void find_types(const std::string& population);
  void find_groups();
  void select_types();
  void select_groups();
  Attribute::Stored load(const Group& group, const std::string& name, bool is_parameter) const;
  Attribute read_groups(const std::string& name, bool is_parameter) const;

  Hdf5Group group_;
  std::string noun_;
  std::shared_ptr<const Table> types_;
  size_t size_ = 0;
  std::vector<Group> groups_;
  bool lists_groups_ = false;  // files with one group need not say who is in it
  std::map<double, uint32_t> groups_by_id_, type_rows_by_id_;
  // Populations that share a table may use one id for different types. This gives the second row with an id.
  std::map<double, size_t> repeated_types_;
  Rows selected_;
  // For each selected element. Its group may be groups_.size(), and its slot is a position in Group::rows.
  std::vector<uint32_t> type_row_, group_of_, slot_;
  std::set<std::string> used_;
};

}  // namespace spikehelm::sonata

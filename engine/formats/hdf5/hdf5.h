// The HDF5 calls that SONATA networks and result files need. Handles close themselves, every failure throws
// Error, and no link or dataset is followed into another file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace spikehelm::hdf5 {

// It holds only the cause. The caller adds the name of the file.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file, group or dataset.
class Handle {
 public:
  Handle() = default;
  explicit Handle(int64_t id);  // throws for the result of a failed call
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator int64_t() const { return id_; }
  bool is_open() const { return id_ >= 0; }
  void close();  // unlike the destructor, it reports a failure

 private:
  int64_t id_ = -1;
};

enum class Type { uint8, uint32, uint64, float32, float64 };

// A list if `columns` is 0, and otherwise a table.
struct Shape {
  uint64_t rows = 0, columns = 0;
};

// A dataset's shape, and how the file stores it.
struct DatasetInfo {
  Shape shape;
  bool is_text = false, is_number = false, is_float32 = false, is_compressed = false;
  uint64_t value_bytes = 0, stored_bytes = 0;
  Shape chunk;  // it has no rows unless the dataset is chunked
};

// Whether the library was built so that several threads may call it.
bool is_thread_safe();

Handle create_file(const std::filesystem::path& path);
Handle open_file(const std::filesystem::path& path, bool writable = false);

Handle open(const Handle& parent, const std::string& path);  // a group or a dataset
bool is_group(const Handle& object);
Handle create_group(const Handle& parent, const std::string& name);
std::vector<std::string> members(const Handle& group, size_t most);  // in alphabetical order
bool has_member(const Handle& group, const std::string& name);

// Its values get one stretch of the file at once, which starts at offset_of() unless it is empty.
Handle create_dataset(const Handle& parent, const std::string& name, Type type, Shape shape);
uint64_t offset_of(const Handle& dataset);
DatasetInfo describe(const Handle& dataset);  // throws unless it is a list or table that can be read
void write_all(const Handle& dataset, Type type, const void* values);
void read_rows(const Handle& dataset, Type type, uint64_t first, Shape shape, void* values);

template <class Value>
Handle write_list(const Handle& parent, const std::string& name, Type type,
                  const std::vector<Value>& values) {
  Handle dataset = create_dataset(parent, name, type, {values.size()});
  if (!values.empty()) write_all(dataset, type, values.data());
  return dataset;
}

std::vector<uint64_t> read_list(const Handle& dataset);

// Throws if a text has more than `most_bytes`. Blanks at either end are removed.
std::vector<std::string> read_texts(const Handle& dataset, uint64_t first, Shape shape, size_t most_bytes);

// Attributes. Setting a number again changes it in place.
void set_whole(const Handle& owner, const char* name, uint64_t value, Type stored = Type::uint64);
void set_real(const Handle& owner, const char* name, double value);
void set_list(const Handle& owner, const char* name, std::span<const uint32_t> values);
void set_text(const Handle& owner, const char* name, const std::string& text);
void set_enum(const Handle& owner, const char* name, std::span<const char* const> choices, uint8_t chosen);
uint64_t get_whole(const Handle& owner, const char* name);
double get_real(const Handle& owner, const char* name);
std::optional<std::string> get_text(const Handle& owner, const char* name, size_t most_bytes);

}  // namespace spikehelm::hdf5

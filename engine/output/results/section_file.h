// Files that only grow: a line that names the format, then sections, each with its length and checksum.
// Whatever cuts one short, the sections before the cut stay whole.
#pragma once

#include <optional>

#include "engine/base/files.h"
#include "engine/protocol/columns.h"
#include "engine/protocol/records.h"

namespace spikehelm::results {

class SectionWriter {
 public:
  // `kind` is a word for the first line, such as "checkpoint".
  SectionWriter(std::filesystem::path path, std::string_view kind, uint32_t format);

  void add(std::string_view bytes);
  void add_fields(const auto& value) { add(encode_columns(to_columns(value))); }
  void sync() { file_.sync(); }
  void close() { file_.close(); }

 private:
  AppendFile file_;
  uint64_t sections_ = 0;
};

// Every failure is an InputError that names the file.
class SectionReader : public RecordFile {
 public:
  SectionReader(std::filesystem::path path, std::string_view kind, uint32_t newest_format);

  void rewind();

  std::optional<std::string> next();  // empty at the end, and where the file is cut short
  std::string require_next();

  template <class T>
  T decode(std::string_view bytes) const {
    return from_columns<T>(columns_of(bytes));
  }

  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  Columns columns_of(std::string_view bytes) const;

  std::string kind_;
  uint64_t sections_ = 0;
};

}  // namespace spikehelm::results

// Journals and checkpoints are a line that names the format and then sections, each with its length and a
// checksum. If a file is cut short, the sections before the cut stay whole.
#pragma once

#include <optional>

#include "engine/protocol/columns.h"
#include "engine/protocol/records.h"

namespace spikehelm::results {

constexpr size_t kSectionHeaderBytes = 16;

// The bytes of a file's section. `number` counts the sections before it.
std::string encode_section(std::string_view body, uint64_t number);

std::string encode_fields(const auto& value) { return encode_columns(to_columns(value)); }

// Every failure is an InputError that names the file.
class SectionReader : public RecordFile {
 public:
  // Messages call the file `noun`, or else by its kind.
  SectionReader(std::filesystem::path path, std::string_view kind, uint32_t newest_format,
                std::string_view noun = "");

  void go_to(uint64_t offset, uint64_t number);  // of a section

  std::optional<std::string> next();  // empty at the end, and where the file is cut short
  std::string require_next();

  template <class T>
  T decode(std::string_view bytes) const {
    return from_columns<T>(columns_of(bytes));
  }

  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  Columns columns_of(std::string_view bytes) const;

  std::string noun_;
  uint64_t sections_ = 0;
};

}  // namespace spikehelm::results

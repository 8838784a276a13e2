// The framing of telemetry, journals and checkpoints. A record is a header of fixed size and then a body.
// Each format has its own Header type, whose body_bytes() gives the body's length.
#pragma once

#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

namespace spikehelm {

template <class Header>
struct Record {
  Header header;
  std::string_view body;

  size_t size() const { return sizeof header + body.size(); }
  std::string bytes() const {
    return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(body);
  }

  // The record at the start of `bytes`. Empty if it is not all there.
  static std::optional<Record> first_in(std::string_view bytes) {
    Header found{};
    if (bytes.size() < sizeof found) return std::nullopt;
    std::memcpy(&found, bytes.data(), sizeof found);
    if (found.body_bytes() > bytes.size() - sizeof found) return std::nullopt;
    return Record{found, bytes.substr(sizeof found, found.body_bytes())};
  }
};

// The line that a file of records starts with, such as "spikehelm journal 2".
std::string format_line(std::string_view kind, uint32_t format);

// Reads a file of records, which may be cut short or still growing. Every failure is an InputError that names
// the file.
class RecordFile {
 public:
  // `kind` is the word in the file's first line, and `noun` is what messages call such a file.
  RecordFile(std::filesystem::path path, std::string_view kind, std::string_view noun,
             uint32_t newest_format);

  const std::filesystem::path& path() const { return path_; }
  uint32_t format() const { return format_; }
  bool at_end() { return peek(1).empty(); }

  // Empty after the last whole record. The body is valid until the next call.
  template <class Header>
  std::optional<Record<Header>> next() {
    Header header{};
    const std::string_view start = peek(sizeof header);
    if (start.empty()) return std::nullopt;
    std::memcpy(&header, start.data(), sizeof header);
    const auto record = Record<Header>::first_in(peek(sizeof header + header.body_bytes()));
    if (record) offset_ += record->size();
    return record;
  }

  // The byte at which the next record starts.
  uint64_t offset() const { return offset_; }
  void seek(uint64_t offset) { offset_ = offset; }

  // Frees the file descriptor until the buffer runs out, for a reader of very many files.
  void close() { stream_.close(); }

 private:
  std::string_view peek(uint64_t bytes);  // at least that many from offset_, or none

  std::filesystem::path path_;
  std::ifstream stream_;
  uint32_t format_ = 0;
  std::string buffer_;
  uint64_t buffer_offset_ = 0, offset_ = 0;
};

}  // namespace spikehelm

#include "engine/output/results/section_file.h"

#include <array>
#include <cstring>

#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "engine/base/text.h"

namespace spikehelm::results {
namespace {

struct Header {
  uint64_t length = 0, checksum = 0;
};

// With the number in it, a section that is lost or repeated shows as well.
uint64_t checksum_of(std::string_view bytes, uint64_t number) {
  return hash_words(hash_bytes(bytes), number);
}

std::string opening_words(std::string_view kind) { return fmt::format("spikehelm {} ", kind); }

}  // namespace

SectionWriter::SectionWriter(std::filesystem::path path, std::string_view kind, uint32_t format)
    : file_(std::move(path)) {
  file_.append(fmt::format("{}{}\n", opening_words(kind), format));
}

void SectionWriter::add(std::string_view bytes) {
  const Header header{bytes.size(), checksum_of(bytes, sections_++)};
  file_.append({reinterpret_cast<const char*>(&header), sizeof header});
  file_.append(bytes);
}

SectionReader::SectionReader(std::filesystem::path path, std::string_view kind, uint32_t newest_format)
    : path_(std::move(path)), kind_(kind) {
  std::error_code error;
  size_ = std::filesystem::file_size(path_, error);
  if (error) refuse("{}: cannot be read: {}", path_.string(), to_lower(error.message()));
  stream_.open(path_, std::ios::binary);
  if (!stream_) refuse("{}: cannot be read: {}", path_.string(), to_lower(std::strerror(errno)));

  std::array<char, 64> start{};
  stream_.getline(start.data(), start.size());
  const std::string_view line = start.data();
  const std::string opening = opening_words(kind);
  const bool whole = stream_.good() && line.size() + 1 == static_cast<size_t>(stream_.gcount());
  const std::string_view format = whole && line.starts_with(opening) ? line.substr(opening.size()) : "";
  if (format.empty() || format.find_first_not_of("0123456789") != std::string_view::npos)
    refuse("{}: this is not a {}, or its first line is damaged", path_.string(), kind);
  while (format != std::to_string(format_)) {
    if (++format_ <= newest_format) continue;
    refuse("{}: the {} has format {}, and this version of Spikehelm reads formats up to {}", path_.string(),
           kind, format, newest_format);
  }
  offset_ = first_ = line.size() + 1;
}

void SectionReader::rewind() {
  stream_.clear();
  stream_.seekg(static_cast<std::streamoff>(offset_ = first_));
  sections_ = 0;
}

std::optional<std::string> SectionReader::next() {
  Header header;
  if (size_ - offset_ < sizeof header) return std::nullopt;
  stream_.read(reinterpret_cast<char*>(&header), sizeof header);
  if (header.length > size_ - offset_ - sizeof header) return std::nullopt;
  std::string bytes(header.length, '\0');
  if (!stream_.read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
    damaged(fmt::format("it cannot be read beyond byte {}", format_count(offset_)));
  if (checksum_of(bytes, sections_++) != header.checksum)
    damaged(fmt::format("the section at byte {} fails its checksum", format_count(offset_)));
  offset_ += sizeof header + bytes.size();
  return bytes;
}

std::string SectionReader::require_next() {
  std::optional<std::string> bytes = next();
  if (!bytes) damaged(fmt::format("it is cut short after byte {}", format_count(offset_)));
  return std::move(*bytes);
}

Columns SectionReader::columns_of(std::string_view bytes) const try {
  return decode_columns(bytes);
} catch (const InputError&) {
  damaged(fmt::format("the section before byte {} makes no sense", format_count(offset_)));
}

void SectionReader::damaged(std::string_view cause) const {
  refuse("{}: the {} is damaged: {}", path_.string(), kind_, cause);
}

}  // namespace spikehelm::results

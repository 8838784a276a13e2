#include "engine/output/results/section_file.h"

#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "engine/base/text.h"

namespace spikehelm::results {
namespace {

struct Header {
  uint64_t length = 0, checksum = 0;

  uint64_t body_bytes() const { return length; }
};
static_assert(sizeof(Header) == kSectionHeaderBytes);

// The section's number is part of the checksum, so that a lost or repeated section is noticed too.
uint64_t checksum_of(std::string_view bytes, uint64_t number) {
  return hash_words(hash_bytes(bytes), number);
}

}  // namespace

std::string encode_section(std::string_view body, uint64_t number) {
  return Record<Header>{{body.size(), checksum_of(body, number)}, body}.bytes();
}

SectionReader::SectionReader(std::filesystem::path path, std::string_view kind, uint32_t newest_format,
                             std::string_view noun)
    : RecordFile(std::move(path), kind, noun.empty() ? kind : noun, newest_format),
      noun_(noun.empty() ? kind : noun) {}

void SectionReader::go_to(uint64_t offset, uint64_t number) {
  seek(offset);
  sections_ = number;
}

std::optional<std::string> SectionReader::next() {
  const uint64_t start = offset();
  const std::optional<Record<Header>> record = RecordFile::next<Header>();
  if (!record) return std::nullopt;
  if (checksum_of(record->body, sections_++) != record->header.checksum)
    damaged(fmt::format("the section at byte {} fails its checksum", format_count(start)));
  return std::string(record->body);
}

std::string SectionReader::require_next() {
  std::optional<std::string> bytes = next();
  if (!bytes) damaged(fmt::format("it is cut short after byte {}", format_count(offset())));
  return std::move(*bytes);
}

Columns SectionReader::columns_of(std::string_view bytes) const try {
  return decode_columns(bytes);
} catch (const InputError&) {
  damaged(fmt::format("the section before byte {} makes no sense", format_count(offset())));
}

void SectionReader::damaged(std::string_view cause) const {
  refuse("{}: the {} is damaged: {}", path().string(), noun_, cause);
}

}  // namespace spikehelm::results

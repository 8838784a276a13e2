#include "engine/formats/common/memory_budget.h"

#include <algorithm>
#include <fstream>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

// The text is followed first by its decoded copy, unless it is ASCII, and then by what is made of its lines.
uint64_t bytes_to_read(const std::filesystem::path& path, uint64_t bytes_per_line) {
  uint64_t size = 0, feeds = 0, returns = 0;
  bool ascii = true;
  std::ifstream stream(path, std::ios::binary);
  for (std::string block(1 << 16, '\0'); stream.read(block.data(), std::ssize(block)).gcount() > 0;) {
    const std::string_view piece(block.data(), stream.gcount());
    size += piece.size();
    feeds += std::ranges::count(piece, '\n');
    returns += std::ranges::count(piece, '\r');
    ascii = ascii && std::ranges::none_of(piece, [](char c) { return c == 0 || (c & 0x80) != 0; });
  }
  return size + std::max(ascii ? 0 : size, (std::max(feeds, returns) + 1) * bytes_per_line);
}

}  // namespace

void MemoryBudget::require(std::string_view what, uint64_t bytes) {
  // Asking the system takes several files, and a model may have thousands of small tables.
  constexpr uint64_t kCheckEveryBytes = 1 << 20;
  unchecked_ += bytes;
  if (unchecked_ < kCheckEveryBytes) return;
  unchecked_ = 0;
  if (const uint64_t used = resident_bytes(); limit_ && used + bytes > *limit_) {
    refuse("{}: reading this needs {} of memory, {} is in use, and the memory limit is {}", what,
           format_bytes(bytes), format_bytes(used), format_bytes(*limit_));
  }
  if (const uint64_t free = available_bytes(); bytes > free)
    refuse("{}: reading this needs {} of memory, and {} is free", what, format_bytes(bytes),
           format_bytes(free));
}

std::string MemoryBudget::read_text(const std::filesystem::path& path, uint64_t max_bytes,
                                    uint64_t bytes_per_line) {
  std::error_code unreadable;  // which read_text_file() reports, as it does a file that is too long
  if (std::filesystem::file_size(path, unreadable) <= max_bytes && !unreadable)
    require(path.string(), bytes_to_read(path, bytes_per_line));
  return read_text_file(path, max_bytes);
}

}  // namespace spikehelm

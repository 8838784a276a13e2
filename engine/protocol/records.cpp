#include "engine/protocol/records.h"

#include <charconv>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {

std::string format_line(std::string_view kind, uint32_t format) {
  return fmt::format("spikehelm {} {}\n", kind, format);
}

RecordFile::RecordFile(std::filesystem::path path, std::string_view kind, std::string_view noun,
                       uint32_t newest_format)
    : path_(std::move(path)) {
  const size_t shortest = format_line(kind, 1).size();
  const std::string_view start = peek(shortest);
  if (!start.empty()) std::from_chars(start.data() + shortest - 2, start.data() + start.size(), format_);
  const std::string line = format_line(kind, format_);
  if (format_ == 0 || !start.starts_with(line))
    refuse("{}: this is not a {}, or its first line is damaged", path_.string(), noun);
  if (format_ > newest_format) {
    refuse("{}: the {} has format {}, and this version of Spikehelm reads formats up to {}", path_.string(),
           noun, format_, newest_format);
  }
  offset_ = line.size();
}

std::string_view RecordFile::peek(uint64_t bytes) {
  constexpr uint64_t kLeastRead = 1 << 16;
  const uint64_t skipped = offset_ - buffer_offset_;
  if (skipped <= buffer_.size() && bytes <= buffer_.size() - skipped)
    return std::string_view(buffer_).substr(skipped);

  if (!stream_.is_open()) stream_.open(path_, std::ios::binary);
  const std::streamoff size = stream_.seekg(0, std::ios::end).tellg();
  const uint64_t left = size - std::min<uint64_t>(offset_, size);
  // A damaged header can claim any length, so nothing is allocated for more than the file has.
  buffer_.resize(size < 0 || bytes > left ? 0 : std::min(std::max(bytes, kLeastRead), left));
  buffer_offset_ = offset_;
  if (!stream_.seekg(static_cast<std::streamoff>(offset_)).read(buffer_.data(), std::ssize(buffer_)))
    refuse("{}: cannot be read: {}", path_.string(), to_lower(std::strerror(errno)));
  return buffer_;
}

}  // namespace spikehelm

#include <iconv.h>

#include <optional>

#include "engine/base/error.h"
#include "engine/base/files.h"

namespace spikehelm {
namespace {

std::optional<std::string> to_utf8(std::string& bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text;
  text.reserve(3 * bytes.size());  // takes memory only as far as it is written
  char* in = bytes.data();
  size_t in_left = bytes.size();
  for (std::string block(1 << 16, '\0'); in_left > 0;) {
    char* out = block.data();
    size_t out_left = block.size();
    iconv(converter, &in, &in_left, &out, &out_left);
    if (out == block.data()) break;
    text.append(block.data(), out);
  }
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  return text;
}

std::optional<std::string> decode(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return to_utf8(bytes, "UTF-16");
  if (bytes.size() > 1 && bytes[0] != 0 && bytes[1] == 0) return to_utf8(bytes, "UTF-16LE");
  unsigned char high_bits = 0;
  for (const char c : bytes) high_bits |= c & 0x80;
  if (high_bits == 0) return bytes;
  if (std::optional<std::string> text = to_utf8(bytes, "UTF-8")) return text;
  return to_utf8(bytes, "WINDOWS-1252");
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, uint64_t max_bytes) {
  std::optional<std::string> decoded = decode(read_file(path, max_bytes));
  if (!decoded || decoded->find('\0') != std::string::npos)
    refuse("{}: this is not a text file", path.string());
  std::string& text = *decoded;
  size_t kept = 0;
  for (size_t i = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return std::move(text);
}

}  // namespace spikehelm

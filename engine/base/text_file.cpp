#include "engine/base/text_file.h"

#include <iconv.h>
#include <magic.h>

#include <cstring>
#include <map>

#include "engine/base/error.h"
#include "engine/base/files.h"

namespace spikehelm {
namespace {

constexpr size_t kBlockBytes = 1 << 15;  // libmagic looks at no more than 64 KiB

// From libmagic's names to iconv's. libmagic tests which encodings the bytes are valid in. Detectors that go
// by the frequencies of letters misjudge a table that has one character beyond ASCII.
const std::map<std::string_view, const char*> kEncodings = {
    {"utf-8", "UTF-8"},           {"utf-16le", "UTF-16LE"},       {"utf-16be", "UTF-16BE"},
    {"us-ascii", "WINDOWS-1252"}, {"iso-8859-1", "WINDOWS-1252"}, {"unknown-8bit", "WINDOWS-1252"}};

}  // namespace

TextReader::TextReader(const std::filesystem::path& path, uint64_t max_bytes)
    : path_(path),
      detector_(magic_open(MAGIC_MIME_ENCODING | (MAGIC_NO_CHECK_BUILTIN & ~MAGIC_NO_CHECK_ENCODING)),
                magic_close) {
  checked_file_size(path, max_bytes);
  stream_.open(path, std::ios::binary);
  // Encodings need no database of file types, but libmagic insists on loading one.
  if (magic_load(detector_.get(), "/dev/null") != 0) fail("libmagic cannot be started");
}

void TextReader::refuse_encoding() const {
  refuse("{}: this is not a text file in UTF-8, Windows-1252, or UTF-16 with a byte-order mark", path_);
}

void TextReader::choose_converter() {
  // The block must not end inside a character, and libmagic takes a single byte for binary data.
  for (char next = 0; (bytes_.back() & 0x80) != 0 && stream_.get(next);) bytes_ += next;
  std::string sample = bytes_ + ' ';
  // libmagic knows UTF-16 only by its mark, and takes one stray control character for binary data.
  if (at_start_ && sample[1] == '\0') sample.insert(sample.begin(), {'\xFF', '\xFE'});
  for (char& c : sample) c = (c > 0 && c < ' ') || c == '\x7F' ? ' ' : c;
  const char* name = magic_buffer(detector_.get(), sample.data(), sample.size());
  const auto encoding = kEncodings.find(name != nullptr ? name : "");
  if (encoding == kEncodings.end()) refuse_encoding();
  // libmagic counts the ellipsis of Windows-1252 as ASCII.
  if (encoding->first == "us-ascii" && bytes_.find('\x85') == std::string::npos) return;
  iconv_t converter = iconv_open("UTF-8", encoding->second);
  if (reinterpret_cast<intptr_t>(converter) == -1)
    refuse("{}: this system cannot read {}; save the file as UTF-8", path_, encoding->second);
  converter_.reset(converter, iconv_close);
}

// A character that the block's end cuts in two stays in bytes_.
std::string TextReader::convert() {
  std::string text(3 * bytes_.size(), '\0');
  char *in = bytes_.data(), *out = text.data();
  size_t in_left = bytes_.size(), out_left = text.size();
  const bool stopped = iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
  if (stopped && errno != EINVAL) refuse_encoding();
  bytes_.erase(0, bytes_.size() - in_left);
  text.resize(text.size() - out_left);
  if (text.find('\0') != std::string::npos) refuse_encoding();
  return text;
}

bool TextReader::append_to(std::string& text) {
  const size_t left_over = bytes_.size();
  bytes_.resize(left_over + kBlockBytes);
  bytes_.resize(left_over + stream_.read(&bytes_[left_over], kBlockBytes).gcount());
  if (!stream_ && !stream_.eof()) refuse("{}: cannot be read: {}", path_, std::strerror(errno));
  if (bytes_.empty()) return false;
  if (bytes_.size() == left_over) refuse_encoding();
  if (!converter_) choose_converter();
  const std::string block = converter_ ? convert() : std::exchange(bytes_, {});

  std::string_view rest = block;
  if (std::exchange(at_start_, false) && rest.starts_with("\uFEFF")) rest.remove_prefix(3);
  while (!rest.empty()) {
    if (after_return_ && rest.starts_with('\n')) rest.remove_prefix(1);
    const std::string_view run = rest.substr(0, rest.find('\r'));
    after_return_ = run.size() < rest.size();
    text.append(run).append(after_return_ ? 1 : 0, '\n');
    rest.remove_prefix(run.size() + (after_return_ ? 1 : 0));
  }
  return true;
}

std::string read_text_file(const std::filesystem::path& path, uint64_t max_bytes) {
  std::string text;
  text.reserve(checked_file_size(path, max_bytes));
  for (TextReader reader(path, max_bytes); reader.append_to(text);) continue;
  return text;
}

}  // namespace spikehelm

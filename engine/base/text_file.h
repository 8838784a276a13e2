#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

struct magic_set;

namespace spikehelm {

// Reads a user's text file block by block. The file may be UTF-8, Windows-1252, or UTF-16 with a byte-order
// mark. The text comes out as UTF-8 with \n line ends and no mark. Every fault is an InputError.
class TextReader {
 public:
  TextReader(const std::filesystem::path& path, uint64_t max_bytes);

  // Appends the next block. Returns false at the end of the file.
  bool append_to(std::string& text);

 private:
  void choose_converter();
  std::string convert();
  [[noreturn]] void refuse_encoding() const;

  std::string path_;
  std::ifstream stream_;
  std::shared_ptr<magic_set> detector_;
  std::shared_ptr<void> converter_;  // null as long as all blocks have been ASCII
  std::string bytes_;                // read, but not yet converted
  bool at_start_ = true, after_return_ = false;
};

}  // namespace spikehelm

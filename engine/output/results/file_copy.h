#pragma once

#include <filesystem>
#include <initializer_list>

namespace spikehelm::results {

// The bytes [begin, end) of a file.
struct FilePiece {
  std::filesystem::path path;
  uint64_t begin = 0, end = 0;
};

// Makes a file of the pieces. The kernel copies them, and some file systems only share their blocks. Throws
// if a piece is cut short or the file cannot be written.
void join_pieces(std::initializer_list<FilePiece> pieces, const std::filesystem::path& to);

}  // namespace spikehelm::results

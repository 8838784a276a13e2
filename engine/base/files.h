#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace spikehelm {

// The size of a user's file. Throws InputError if it is no file, or larger than `max_bytes`.
uint64_t checked_file_size(const std::filesystem::path& path, uint64_t max_bytes);

// The bytes of a user's file. Throws InputError if it is unreadable or larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, uint64_t max_bytes);

// The same for a text file, decoded as TextReader does it.
std::string read_text_file(const std::filesystem::path& path, uint64_t max_bytes);

// Writes under a temporary name and renames, so that a half-written file never passes for whole. The disk has
// it when this returns.
void write_file(const std::filesystem::path& path, std::string_view bytes, mode_t mode = 0644);

// The same without the wait for the disk, for a file that means nothing once its writer has gone.
void write_transient_file(const std::filesystem::path& path, std::string_view bytes, mode_t mode = 0644);

// A file that grows as a run goes. Every write is checked.
class AppendFile {
 public:
  explicit AppendFile(std::filesystem::path path, mode_t mode = 0644);
  // Opens a file that exists, at its end. Several processes can then each write their own parts of it.
  struct Existing {};
  AppendFile(std::filesystem::path path, Existing);
  AppendFile(const AppendFile&) = delete;
  AppendFile& operator=(const AppendFile&) = delete;
  ~AppendFile();

  void append(std::string_view bytes);
  void write_at(uint64_t offset, std::string_view bytes);  // append() goes on after them
  void sync();                                             // waits until the disk has it all
  void close();  // unlike the destructor, it reports a failure, which a network file system may tell only now

 private:
  std::filesystem::path path_;
  int descriptor_;
};

// Waits until the disk has a file's contents, or a folder's names.
void sync_to_disk(const std::filesystem::path& path);

// Gives a file that has been synced its lasting name, and waits until the disk has that too.
void rename_on_disk(const std::filesystem::path& from, const std::filesystem::path& to);

// The path of the running program, under whatever name it was given.
std::filesystem::path this_program();

// The path of one of Spikehelm's programs, which are installed side by side.
std::filesystem::path sibling_program(std::string_view name);

}  // namespace spikehelm

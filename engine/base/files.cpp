#include "engine/base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "engine/base/descriptor.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail_to_write(const fs::path& path) {
  fail("{}: cannot be written: {}", path.string(), std::strerror(errno));
}

// Some file systems cannot, and say so by EINVAL.
void sync_descriptor(int descriptor, const fs::path& path) {
  if (fsync(descriptor) != 0 && errno != EINVAL) fail_to_write(path);
}

void write_and_rename(const fs::path& path, std::string_view bytes, mode_t mode, bool lasting) {
  const fs::path partial = path.string() + ".partial";
  std::error_code ignored;
  fs::remove(partial, ignored);  // a leftover would keep its own mode
  try {
    AppendFile file(partial, mode);
    file.append(bytes);
    if (lasting) file.sync();
    file.close();
    lasting ? rename_on_disk(partial, path) : fs::rename(partial, path);
  } catch (...) {
    fs::remove(partial, ignored);
    throw;
  }
}

// Opening the folder first makes an NFS client look the name up again, as another host may have just made the
// file.
int open_existing(const fs::path& path) {
  const Descriptor folder(open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return open(path.c_str(), O_WRONLY | O_CLOEXEC);
}

}  // namespace

uint64_t checked_file_size(const fs::path& path, uint64_t max_bytes) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) refuse("{}: {}", path.string(), to_lower(error.message()));
  if (!fs::is_regular_file(status)) refuse("{}: this is not a file", path.string());
  const uint64_t size = fs::file_size(path);
  if (size > max_bytes) {
    refuse("{}: the file has {}, and the limit is {}", path.string(), format_bytes(size),
           format_bytes(max_bytes));
  }
  return size;
}

std::string read_file(const fs::path& path, uint64_t max_bytes) {
  std::string bytes(checked_file_size(path, max_bytes), '\0');
  std::ifstream stream(path, std::ios::binary);
  if (!stream.read(bytes.data(), std::ssize(bytes))) {
    refuse("{}: cannot be read: {}", path.string(), std::strerror(errno));
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes, mode_t mode) {
  write_and_rename(path, bytes, mode, true);
}

void write_transient_file(const fs::path& path, std::string_view bytes, mode_t mode) {
  write_and_rename(path, bytes, mode, false);
}

AppendFile::AppendFile(fs::path path, mode_t mode)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode)) {
  if (descriptor_ < 0) fail_to_write(path_);
}

AppendFile::AppendFile(fs::path path, Existing) : path_(std::move(path)), descriptor_(open_existing(path_)) {
  if (descriptor_ < 0) fail_to_write(path_);
  lseek(descriptor_, 0, SEEK_END);
}

AppendFile::~AppendFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void AppendFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to_write(path_);
}

void AppendFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail_to_write(path_);
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void AppendFile::write_at(uint64_t offset, std::string_view bytes) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail_to_write(path_);
  append(bytes);
}

void AppendFile::sync() { sync_descriptor(descriptor_, path_); }

void sync_to_disk(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file) return sync_descriptor(file.get(), path);
  if (errno != EACCES) fail_to_write(path);  // a folder may take files and yet not be readable
}

void rename_on_disk(const fs::path& from, const fs::path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_to_write(to);
  sync_to_disk(to.has_parent_path() ? to.parent_path() : ".");
}

fs::path this_program() {
  const fs::path running = fs::read_symlink("/proc/self/exe");
  // A GPU bundle may run the engine through a loader of its own, which lies beside the bundle's launcher.
  return running.filename() == "ld.so" ? running.parent_path() / "spikehelm" : running;
}

fs::path sibling_program(std::string_view name) { return this_program().parent_path() / name; }

}  // namespace spikehelm

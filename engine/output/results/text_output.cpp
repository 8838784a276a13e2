#include "engine/output/results/text_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/run_files.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

class ClosedPipe : public std::exception {};

}  // namespace

void write_text(const std::function<void()>& work) {
  // A failed write should come back as an error, so that the half-written file is removed.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    work();
  } catch (const ClosedPipe&) {
    return;
  }
}

TextOutput::TextOutput(const fs::path& path, bool force)
    : name_(path.empty() ? "standard output" : path.string()) {
  if (!path.empty()) refuse_run_file(path);
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (path.empty()) {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (fs::is_directory(status) || !path.has_filename()) {
    refuse("{}: this is a folder, and this format is one file", name_);
  } else if (fs::is_other(status)) {  // a pipe or a device, which a rename would destroy
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (fs::exists(status) && !force) refuse("{}: this file exists; add --force to replace it", name_);
    target_ = fs::exists(status) ? fs::canonical(path) : path;
    partial_ = target_.parent_path() /
               fmt::format("spikehelm-{}-{}.partial", getpid(), std::hash<std::string>()(target_.string()));
    descriptor_ = open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) refuse("{}: cannot be written: {}", name_, std::strerror(errno));
}

TextOutput::~TextOutput() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!partial_.empty()) unlink(partial_.c_str());
}

void TextOutput::fail_to_write() const {
  if (errno == EPIPE) throw ClosedPipe();
  fail("{}: cannot be written: {}", name_, std::strerror(errno));
}

void TextOutput::flush() {
  std::string_view rest(buffer_.data(), buffer_.size());
  while (!rest.empty()) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<size_t>(written));
    } else if (errno != EINTR) {
      fail_to_write();
    }
  }
  buffer_.clear();
}

void TextOutput::commit() {
  flush();
  if (!partial_.empty() && fsync(descriptor_) != 0 && errno != EINVAL) fail_to_write();
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to_write();
  if (!partial_.empty()) rename_on_disk(partial_, target_);
  partial_.clear();
}

}  // namespace spikehelm::results

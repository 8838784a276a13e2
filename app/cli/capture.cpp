#include "app/cli/capture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

constexpr int kCannotStart = 127;
constexpr size_t kMostBytes = 1 << 20, kLongestReason = 300;

// Unlike a pipe, it needs no reader while the program runs, and no end when the program leaves children.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("captured", MFD_CLOEXEC)) {
    if (descriptor_ < 0) fail("cannot keep a program's output: {}", std::strerror(errno));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  bool overflows() const { return lseek(descriptor_, 0, SEEK_CUR) > static_cast<off_t>(kMostBytes); }

  std::string text() const {
    std::string bytes(kMostBytes, '\0');
    bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), bytes.size(), 0), 0));
    return bytes;
  }

 private:
  int descriptor_;
};

pid_t start(const std::vector<std::string>& command, const MemoryFile& out, const MemoryFile& err) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // if it is inherited as ignored, no status can be had
  const pid_t child = fork();
  if (child < 0) fail("{}: cannot be started: {}", command[0], std::strerror(errno));
  if (child > 0) return child;
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(out.descriptor(), STDOUT_FILENO);
  dup2(err.descriptor(), STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  execv(arguments[0], arguments.data());
  _exit(kCannotStart);
}

std::string describe(int status) {
  if (WIFSIGNALED(status)) return fmt::format("was ended by signal {}", WTERMSIG(status));
  if (WEXITSTATUS(status) == kCannotStart) return "cannot be started";
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

std::string Captured::explanation() const {
  constexpr std::string_view kOwnName = "spikehelm: ";
  for (const std::string& line : split(err, '\n')) {
    if (line.find_first_not_of("- \t\r") == std::string::npos) continue;  // Open MPI frames its messages
    const std::string_view reason = trim(line).substr(line.starts_with(kOwnName) ? kOwnName.size() - 1 : 0);
    return fmt::format("{}: {}", failure, trim(reason).substr(0, kLongestReason));
  }
  return failure;
}

Captured capture(const std::vector<std::string>& command, double seconds) {
  const MemoryFile out, err;
  const pid_t child = start(command, out, err);
  int status = 0;
  for (const Stopwatch watch; waitpid(child, &status, WNOHANG) == 0; usleep(2000)) {
    const bool late = watch.elapsed() > seconds;
    if (!late && !out.overflows() && !err.overflows()) continue;
    // It is not waited for, since a program that is stuck in a driver may never die.
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    return {out.text(), err.text(),
            late ? fmt::format("gave no answer in {:g} s", seconds) : "would not stop printing"};
  }
  return {out.text(), err.text(), describe(status)};
}

std::optional<std::filesystem::path> find_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  for (const std::string& folder : split(path != nullptr ? path : "/bin:/usr/bin", ':')) {
    std::filesystem::path candidate = std::filesystem::path(folder.empty() ? "." : folder) / program;
    std::error_code ignored;
    if (is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return {};
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find(separator, begin), text.size());
    pieces.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return pieces;
}

}  // namespace spikehelm::cli

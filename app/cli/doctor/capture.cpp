#include "app/cli/doctor/capture.h"

#include <fmt/core.h>

#include <csignal>
#include <sstream>

#include "engine/base/child_process.h"
#include "engine/base/clock.h"
#include "engine/base/descriptor.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

constexpr off_t kMostBytes = 1 << 20;
constexpr size_t kLongestReason = 300;

std::string run_to_end(const std::vector<std::string>& command, double seconds, int out, int err) try {
  const ChildProcess child(
      command,
      {.output = out, .errors = err, .group = ProcessGroup::own_session, .parent_death_signal = SIGKILL});
  for (const Stopwatch watch; watch.elapsed() < seconds;) {
    if (const std::optional<ProcessExit> exit = child.wait_for(std::chrono::milliseconds(2)))
      return exit->status == 0 ? "" : exit->describe();
    if (std::max(lseek(out, 0, SEEK_CUR), lseek(err, 0, SEEK_CUR)) > kMostBytes)
      return "would not stop printing";
  }
  return fmt::format("gave no answer in {:g} s", seconds);
} catch (const std::system_error& error) {
  return "cannot be started: " + to_lower(error.code().message());
}

}  // namespace

std::string Captured::explanation() const {
  constexpr std::string_view kOwnName = "spikehelm: ";
  std::istringstream lines(err);
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_not_of("- \t\r") == std::string::npos) continue;  // Open MPI frames its messages
    if (line.starts_with(kOwnName)) line.erase(0, kOwnName.size());
    return fmt::format("{}: {}", failure, trim(line).substr(0, kLongestReason));
  }
  return failure;
}

std::vector<std::string> Captured::values(const std::string& key) const {
  std::vector<std::string> found;
  std::istringstream lines(out);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key + '=')) found.push_back(line.substr(key.size() + 1));
  }
  return found;
}

std::string Captured::value(const std::string& key) const {
  const std::vector<std::string> found = values(key);
  return found.empty() ? "" : found.back();
}

Captured capture(const std::vector<std::string>& command, double seconds) {
  const Descriptor out = make_memory_file(), err = make_memory_file();
  const std::string failure = run_to_end(command, seconds, out.get(), err.get());
  return {read_tail(out, kMostBytes), read_tail(err, kMostBytes), failure};
}

Captured run_self_check(std::string_view program, double seconds) {
  return capture({sibling_program(program), "--self-check"}, seconds);
}

std::optional<std::filesystem::path> find_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path candidate = std::filesystem::path(folder.empty() ? "." : folder) / program;
    std::error_code ignored;
    if (is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return {};
}

}  // namespace spikehelm::cli

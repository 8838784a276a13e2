#include "app/view/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "engine/base/error.h"

namespace spikehelm::view {
namespace {

using namespace std::chrono_literals;

// Runs between fork and exec, where only async-signal-safe calls are allowed.
void prepareChild(const Child::Options& options, pid_t parent) {
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGPIPE}) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (!options.outlives_us) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) _exit(kExitFailure);
  }
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(options.input >= 0 ? options.input : null, STDIN_FILENO);
  dup2(options.output >= 0 ? options.output : null, STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  for (const int descriptor : options.inherited) fcntl(descriptor, F_SETFD, 0);
}

}  // namespace

Child::Child(const std::vector<std::string>& command, const Options& options) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  Pipe verdict;  // closed by a successful exec; otherwise it carries errno
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) fail("{} cannot be started: {}", command[0], std::strerror(errno));
  if (id_ == 0) {
    prepareChild(options, parent);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    _exit(write(verdict.writing.get(), &error, sizeof error) > 0 ? kExitFailure : 127);
  }
  verdict.writing.reset();
  int error = 0;
  if (read(verdict.reading.get(), &error, sizeof error) > 0) {
    waitpid(id_, nullptr, 0);
    fail("{} cannot be started: {}", command[0], std::strerror(error));
  }
}

Child::~Child() {
  if (exitStatus()) return;
  kill(id_, SIGTERM);
  if (waitFor(10s)) return;
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::optional<int> Child::exitStatus() {
  if (status_) return status_;
  int status = 0;
  if (waitpid(id_, &status, WNOHANG) != 0) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_;
}

bool Child::waitFor(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!exitStatus() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(10ms);
  return status_.has_value();
}

void Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", std::strerror(errno));
  reading.reset(ends[0]);
  writing.reset(ends[1]);
}

}  // namespace spikehelm::view

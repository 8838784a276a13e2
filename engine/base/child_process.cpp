#include "engine/base/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "engine/base/descriptor.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

// Even a killed process can hang in the kernel, in a driver or on a lost file server.
constexpr auto kTimeToDie = 200ms;

[[noreturn]] void throw_start_error(int error, const std::string& program) {
  throw std::system_error(error, std::generic_category(), program + ": cannot be started");
}

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

// All that the child needs before exec. It may share our memory until then, so it must not allocate.
struct Launch {
  const ChildOptions& options;
  std::vector<char*> arguments, environment;
  std::vector<Descriptor> descriptors;  // each is to get its index as its number
  pid_t parent = getpid();
  sigset_t mask{};
  Descriptor report{-1};  // a child that fails writes its errno here; otherwise exec closes it
};

[[noreturn]] void prepare_and_exec(Launch& launch) {
  const ChildOptions& options = launch.options;
  if (options.group == ProcessGroup::own) setpgid(0, 0);
  if (options.group == ProcessGroup::own_session) setsid();
  if (options.parent_death_signal != 0) {
    prctl(PR_SET_PDEATHSIG, options.parent_death_signal);
    if (getppid() != launch.parent) _exit(kExitFailure);
  }
  const int count = static_cast<int>(launch.descriptors.size());
  for (int number = 0; number < count; ++number) dup2(launch.descriptors[number].get(), number);
  int report = launch.report.get();
  if (!options.passed.empty()) {
    dup3(std::exchange(report, count), count, O_CLOEXEC);
    closefrom(count + 1);
  }

  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) != 0) continue;
    // A child in our group goes on ignoring Ctrl-C if we do, as in a shell's background job.
    const bool must_act =
        number == SIGTERM || number == SIGPIPE || (number == SIGINT && options.group != ProcessGroup::ours);
    // Our handlers must not run in the child.
    if (action.sa_handler != SIG_IGN || (must_act && !options.inherits_signal_mask))
      std::signal(number, SIG_DFL);
  }
  sigset_t mask = launch.mask;
  if (!options.inherits_signal_mask) sigemptyset(&mask);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  execvpe(launch.arguments[0], launch.arguments.data(),
          options.environment ? launch.environment.data() : environ);
  const int error = errno;
  [[maybe_unused]] const ssize_t written = write(report, &error, sizeof error);
  _exit(kExitFailure);
}

// fork() would copy the page tables of a large rank, and posix_spawn() cannot set a parent-death signal.
[[gnu::noinline]] pid_t start_child(Launch& launch) {
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child == 0) prepare_and_exec(launch);
  return child;
}

// Its si_pid is 0 if there is no such change.
siginfo_t state_change(pid_t child, int flags) {
  siginfo_t change{};
  if (TEMP_FAILURE_RETRY(waitid(P_PID, child, &change, flags | WNOWAIT)) != 0 && (flags & WEXITED) != 0)
    change.si_pid = child;  // somebody else has collected it
  return change;
}

ProcessExit exit_of(const siginfo_t& change) {
  if (change.si_code != CLD_KILLED && change.si_code != CLD_DUMPED) return {change.si_status};
  return {128 + change.si_status, change.si_status};
}

}  // namespace

std::string ProcessExit::describe() const {
  return signal == 0 ? fmt::format("exited with status {}", status)
                     : fmt::format("was ended by signal {} ({})", signal, to_lower(strsignal(signal)));
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, const ChildOptions& options)
    : leads_group_(options.group != ProcessGroup::ours), time_to_terminate_(options.time_to_terminate) {
  Launch launch{options, c_strings(command)};
  if (options.environment) launch.environment = c_strings(*options.environment);
  const Descriptor null(open("/dev/null", O_RDWR | O_CLOEXEC));
  std::vector<int> sources = options.passed;
  sources.insert(sources.begin(), {options.input, options.output, options.errors});
  for (const int source : sources) {
    // The copies lie above all the new numbers, so that none is overwritten before its turn.
    const int copy =
        fcntl(source < 0 ? null.get() : source, F_DUPFD_CLOEXEC, static_cast<int>(sources.size()));
    if (copy < 0 && errno != EBADF) throw_start_error(errno, command[0]);  // a closed stream stays closed
    launch.descriptors.emplace_back(copy);
  }
  // A pipe, and not shared memory, since ThreadSanitizer turns vfork() into fork().
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_start_error(errno, command[0]);
  const Descriptor reports(ends[0]);
  launch.report.reset(fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, static_cast<int>(sources.size())));
  if (!launch.report) throw_start_error(EMFILE, command[0]);
  // If SIGCHLD was inherited as ignored, the system would discard the exit status.
  if (struct sigaction action{}; sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
    std::signal(SIGCHLD, SIG_DFL);

  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &launch.mask);
  id_ = start_child(launch);
  int error = errno;
  pthread_sigmask(SIG_SETMASK, &launch.mask, nullptr);
  launch.report.reset();
  if (id_ > 0 && TEMP_FAILURE_RETRY(read(reports.get(), &error, sizeof error)) <= 0) return;
  if (id_ > 0) waitpid(id_, nullptr, 0);
  throw_start_error(error, command[0]);
}

ChildProcess::~ChildProcess() {
  if (is_detached_) return;
  if (time_to_terminate_ > 0ms) send_signal(SIGTERM);
  if (!wait_for(time_to_terminate_)) kill();
  if (wait_for(kTimeToDie)) waitpid(id_, nullptr, 0);
}

void ChildProcess::send_signal(int number) const { ::kill(id_, number); }

void ChildProcess::kill() const { ::kill(leads_group_ ? -id_ : id_, SIGKILL); }

std::optional<ProcessExit> ChildProcess::ended() const {
  const siginfo_t change = state_change(id_, WEXITED | WNOHANG);
  return change.si_pid == 0 ? std::nullopt : std::optional(exit_of(change));
}

std::optional<ProcessExit> ChildProcess::wait_for(std::chrono::milliseconds timeout,
                                                  const std::stop_token& stop) const {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!ended() && !stop.stop_requested() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(2ms);
  return ended();
}

ProcessExit ChildProcess::wait() const { return exit_of(state_change(id_, WEXITED)); }

bool ChildProcess::is_stopped() const { return state_change(id_, WSTOPPED | WNOHANG).si_pid != 0; }

void replace_process(const std::vector<std::string>& command) {
  const std::vector<char*> arguments = c_strings(command);
  execvp(arguments[0], arguments.data());
  throw_start_error(errno, command[0]);
}

}  // namespace spikehelm

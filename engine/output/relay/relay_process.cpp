#include "engine/output/relay/relay_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/protocol/relay_pulse.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

constexpr int kFirstGiven = 3;  // the relay's descriptors follow on from its standard streams
constexpr auto kLookPeriod = 2ms;
// Looks are counted, not seconds, so that a job that is suspended as a whole does not condemn its relay.
constexpr int kMostQuietLooks = 500;
constexpr int kLooksAfterKill = 100;
constexpr double kLongestFarewellSeconds = kSecondsToFinalize + 30;

// The relay gets a process group of its own, so that signals meant for the ranks pass it by.
pid_t spawn_relay(const std::vector<std::string>& words, std::array<int, 4> given) {
  const std::filesystem::path program = sibling_program("spikehelm-relay");
  const int first_free = kFirstGiven + static_cast<int>(given.size());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int number = kFirstGiven, error = 0;
  for (int& descriptor : given) {
    descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, first_free);  // out of the way of the new numbers
    if (descriptor < 0) error = errno;
    posix_spawn_file_actions_adddup2(&actions, descriptor, number++);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, first_free);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<const char*> arguments = {program.c_str(), "--feed-fd", "3", "--pulse-fd", "4",
                                        "--locker-fd",   "5"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  pid_t child = -1;
  if (error == 0) {
    error = posix_spawn(&child, program.c_str(), &actions, &attributes, const_cast<char**>(arguments.data()),
                        environ);
  }
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  for (const int descriptor : given) close(descriptor);
  if (error != 0) fail("{}: cannot be started: {}", program.string(), std::strerror(error));
  return child;
}

}  // namespace

SocketPair::SocketPair(int type) {
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends_.data()) != 0) {
    fail("cannot make a socket for the relay: {}", std::strerror(errno));
  }
}

SocketPair::~SocketPair() {
  close(ours());
  close_theirs();
}

void SocketPair::close_theirs() {
  if (theirs() >= 0) close(std::exchange(ends_[1], -1));
}

RelayProcess::RelayProcess(const std::vector<std::string>& arguments, const SocketPair& locker)
    : feed_(SOCK_STREAM),
      pulse_(SOCK_STREAM),
      id_(spawn_relay(arguments, {feed_.theirs(), pulse_.theirs(), locker.ours(), locker.theirs()})) {
  feed_.close_theirs();
  pulse_.close_theirs();
}

// Even a killed process can hang in the kernel, on a lost file server for one.
RelayProcess::~RelayProcess() {
  kill();
  for (int look = 0; id_ > 0 && look < kLooksAfterKill && waitpid(id_, nullptr, WNOHANG) == 0; ++look) {
    std::this_thread::sleep_for(kLookPeriod);
  }
}

void RelayProcess::kill() const {
  if (id_ > 0) ::kill(id_, SIGKILL);
}

std::optional<RelayProcess::Death> RelayProcess::death() {
  int status = 0;
  if (id_ > 0 && waitpid(id_, &status, WNOHANG) == 0) return std::nullopt;
  id_ = -1;
  if (WIFSIGNALED(status)) {
    return Death{
        fmt::format("died of signal {} ({})", WTERMSIG(status), to_lower(strsignal(WTERMSIG(status))))};
  }
  return Death{fmt::format("ended with status {}", WEXITSTATUS(status)),
               WEXITSTATUS(status) == kExitBadInput};
}

double RelayProcess::cpu_seconds() const {
  clockid_t clock{};
  return clock_getcpuclockid(id_, &clock) == 0 ? read_clock(clock) : 0;
}

// CPU time is a sign of life too, as a relay that is still loading its libraries can give no other.
void RelayProcess::see_off(const std::function<bool()>& feed_more) {
  Pulse last = Pulse::working;
  double cpu_s = 0;
  int quiet_looks = 0;
  for (const Stopwatch watch; id_ > 0; std::this_thread::sleep_for(kLookPeriod)) {
    bool lives = feed_more();
    while (recv(pulse_.ours(), &last, sizeof last, MSG_DONTWAIT) > 0) lives = true;
    int status = 0;
    const pid_t changed = waitpid(id_, &status, WNOHANG | WUNTRACED);
    const bool stopped = changed > 0 && WIFSTOPPED(status);
    if (!stopped && (changed != 0 || last == Pulse::staying)) {
      if (changed > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        print_error(
            fmt::format("the relay was ended, as Catalyst had not finalised after {} s", kSecondsToFinalize));
      }
      id_ = -1;
      return;
    }
    const double before_s = std::exchange(cpu_s, cpu_seconds());
    quiet_looks = lives || cpu_s != before_s ? 0 : quiet_looks + 1;
    if (stopped || quiet_looks > kMostQuietLooks || watch.elapsed() > kLongestFarewellSeconds) {
      if (last == Pulse::working) print_error("the relay was frozen, so it did not pass on the last frames");
      return;
    }
  }
}

}  // namespace spikehelm

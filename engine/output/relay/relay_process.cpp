#include "engine/output/relay/relay_process.h"

#include <sys/socket.h>

#include <csignal>
#include <thread>

#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/protocol/relay_heartbeat.h"

namespace spikehelm {
namespace {

constexpr std::chrono::milliseconds kPollPeriod{2};
// Polls are counted, not seconds, so that the relay of a job that was suspended as a whole is not killed.
constexpr int kMostIdlePolls = 500;
constexpr double kLongestShutdownSeconds = kSecondsToFinalize + 30;

std::vector<std::string> relay_command(std::vector<std::string> words) {
  words.insert(words.begin() + 1, {"--feed-fd", "3", "--heartbeat-fd", "4", "--handover-fd", "5"});
  return words;
}

double cpu_seconds_of(pid_t process) {
  clockid_t clock{};
  return clock_getcpuclockid(process, &clock) == 0 ? read_clock(clock) : 0;
}

}  // namespace

// The relay gets a process group of its own, so that signals meant for the ranks do not reach it.
RelayProcess::RelayProcess(const std::vector<std::string>& command, const SocketPair& handover)
    : feed_(SOCK_STREAM),
      heartbeat_(SOCK_STREAM),
      process_(relay_command(command), {.passed = {feed_.theirs.get(), heartbeat_.theirs.get(),
                                                   handover.ours.get(), handover.theirs.get()},
                                        .group = ProcessGroup::own,
                                        .inherits_signal_mask = true}) {
  feed_.theirs.reset();
  heartbeat_.theirs.reset();
}

// CPU time counts as progress too, since a relay that is still loading its libraries can show no other.
void RelayProcess::wait_for_exit(const std::function<bool()>& feed_more) {
  Heartbeat last = Heartbeat::working;
  double cpu_s = 0;
  int idle_polls = 0;
  for (const Stopwatch watch;; std::this_thread::sleep_for(kPollPeriod)) {
    bool progressed = feed_more();
    while (recv(heartbeat_.ours.get(), &last, sizeof last, MSG_DONTWAIT) > 0) progressed = true;
    if (const std::optional<ProcessExit> exit = process_.ended()) {
      if (exit->signal == SIGALRM)
        print_error(
            fmt::format("the relay was ended, as Catalyst had not finalised after {} s", kSecondsToFinalize));
      return;
    }
    const bool stopped = process_.is_stopped();
    if (!stopped && last == Heartbeat::serving_viewers) return process_.detach();
    const double before_s = std::exchange(cpu_s, cpu_seconds_of(process_.id()));
    idle_polls = progressed || cpu_s != before_s ? 0 : idle_polls + 1;
    if (stopped || idle_polls > kMostIdlePolls || watch.elapsed() > kLongestShutdownSeconds) {
      if (last == Heartbeat::working)
        print_error("the relay was frozen, so it did not pass on the last frames");
      return;
    }
  }
}

}  // namespace spikehelm

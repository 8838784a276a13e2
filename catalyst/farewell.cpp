#include "catalyst/farewell.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <future>

#include "engine/protocol/relay_pulse.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

constexpr auto kPulsePeriod = 100ms;
// A batch system may end the relay with the job, so viewers that keep up get a moment before that.
constexpr auto kMomentForViewers = 300ms;

void beat(const Descriptor& socket, Pulse pulse) {
  send(socket.get(), &pulse, sizeof pulse, MSG_DONTWAIT | MSG_NOSIGNAL);
}

// mpirun waits for whoever holds a rank's streams.
void let_go_of_streams() {
  std::fflush(nullptr);
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), stream);
}

}  // namespace

void take_leave(const Descriptor& pulse, const std::function<void()>& finalize,
                const std::function<void()>& serve_viewers) {
  const auto moment_ends = LinkClock::now() + kMomentForViewers;
  std::future<void> serving = std::async(std::launch::async, serve_viewers);
  {
    std::future<void> beating;
    std::promise<void> finalizing;  // its end stops the beat
    beating = std::async(std::launch::async, [&pulse, finalized = finalizing.get_future()] {
      while (finalized.wait_for(kPulsePeriod) == std::future_status::timeout) beat(pulse, Pulse::working);
    });
    alarm(kSecondsToFinalize);
    finalize();
  }
  const bool stays = pulse && serving.wait_until(moment_ends) == std::future_status::timeout;
  if (stays) let_go_of_streams();
  beat(pulse, stays ? Pulse::staying : Pulse::leaving);
  alarm(kSecondsToFinalize);  // anew, for the viewers and the exit
  serving.get();
}

}  // namespace spikehelm

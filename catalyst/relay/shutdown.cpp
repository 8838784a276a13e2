#include "catalyst/relay/shutdown.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <future>

#include "engine/protocol/relay_heartbeat.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

constexpr auto kHeartbeatPeriod = 100ms;
// A batch system may end the relay with the job, so rank 0 waits briefly for viewers that keep up.
constexpr auto kWaitForViewers = 300ms;

void send_heartbeat(const Descriptor& socket, Heartbeat state) {
  send(socket.get(), &state, sizeof state, MSG_DONTWAIT | MSG_NOSIGNAL);
}

// mpirun does not exit while any process has a rank's streams open.
void close_standard_streams() {
  std::fflush(nullptr);
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), stream);
}

}  // namespace

void shut_down_relay(const Descriptor& heartbeat, const std::function<void()>& finalize,
                     const std::function<void()>& serve_viewers) {
  const auto deadline = std::chrono::steady_clock::now() + kWaitForViewers;
  std::future<void> serving = std::async(std::launch::async, serve_viewers);
  {
    std::future<void> beating;
    std::promise<void> finalizing;  // its end stops the heartbeats
    beating = std::async(std::launch::async, [&heartbeat, finalized = finalizing.get_future()] {
      while (finalized.wait_for(kHeartbeatPeriod) == std::future_status::timeout)
        send_heartbeat(heartbeat, Heartbeat::working);
    });
    alarm(kSecondsToFinalize);
    finalize();
  }
  const bool has_slow_viewers = heartbeat && serving.wait_until(deadline) == std::future_status::timeout;
  if (has_slow_viewers) close_standard_streams();
  send_heartbeat(heartbeat, has_slow_viewers ? Heartbeat::serving_viewers : Heartbeat::exiting);
  alarm(kSecondsToFinalize);  // a fresh limit, for the viewers and the exit
  serving.get();
}

}  // namespace spikehelm

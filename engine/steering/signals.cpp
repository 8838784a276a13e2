#include "engine/steering/signals.h"

#include <atomic>
#include <csignal>

namespace spikehelm {
namespace {

std::atomic<bool> signalled = false;

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR2}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // as nohup left it
    action.sa_handler = [](int) { signalled = true; };
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

bool stop_signalled() { return signalled; }

}  // namespace spikehelm

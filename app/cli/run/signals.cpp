#include "app/cli/run/signals.h"

#include <csignal>

namespace spikehelm {
namespace {

Interrupts flags;

void handle(int number, void (*handler)(int)) {
  struct sigaction action {};
  sigaction(number, nullptr, &action);
  if (number == SIGHUP && action.sa_handler == SIG_IGN) return;  // as nohup left it
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

}  // namespace

void catch_checkpoint_signal() {
  handle(SIGUSR1, [](int) { flags.checkpoint = true; });
  handle(SIGXFSZ, SIG_IGN);
}

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR2}) handle(number, [](int) { flags.stop = true; });
}

Interrupts& signalled() { return flags; }

}  // namespace spikehelm

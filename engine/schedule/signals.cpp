#include "engine/schedule/signals.h"

#include <atomic>
#include <csignal>

namespace spikehelm {
namespace {

std::atomic<bool> wants_stop = false, wants_checkpoint = false;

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
  handle(SIGUSR1, [](int) { wants_checkpoint = true; });
  handle(SIGXFSZ, SIG_IGN);
}

bool checkpoint_signalled() { return wants_checkpoint; }

void forget_checkpoint_signal() { wants_checkpoint = false; }

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR2}) handle(number, [](int) { wants_stop = true; });
}

bool stop_signalled() { return wants_stop; }

}  // namespace spikehelm

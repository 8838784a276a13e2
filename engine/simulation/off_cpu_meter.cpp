#include "engine/simulation/off_cpu_meter.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <csignal>

namespace spikehelm {

OffCpuMeter::OffCpuMeter() : waker_(eventfd(0, EFD_CLOEXEC)), sleeper_(epoll_create1(EPOLL_CLOEXEC)) {
  epoll_event readable{EPOLLIN, {}};
  if (epoll_ctl(sleeper_.get(), EPOLL_CTL_ADD, waker_.get(), &readable) != 0) return;
  thread_ = std::thread([this] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    for (epoll_event woken{}; epoll_wait(sleeper_.get(), &woken, 1, -1) < 0 && errno == EINTR;)
      was_stopped_ = true;
  });
}

OffCpuMeter::~OffCpuMeter() {
  if (!thread_.joinable()) return;
  eventfd_write(waker_.get(), 1);
  thread_.join();
}

}  // namespace spikehelm

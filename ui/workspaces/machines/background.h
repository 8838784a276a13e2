#pragma once

#include <functional>
#include <future>

#include "engine/teaching/machine/stop.h"
#include "ui/store/mailbox.h"

namespace spikehelm::ui {

// Does one job at a time off the window's thread. A new job gives the last one up.
class Background {
 public:
  struct Job {
    std::stop_token stop;
    Mailbox* home;

    // Runs `show` on the window's thread, unless the job has been given up by then.
    void deliver(std::function<void()> show) const;
  };

  ~Background() { giveUp(); }

  void start(std::function<void(const Job&)> work);  // which may throw Stopped, and nothing else
  void giveUp() { source_.request_stop(); }

 private:
  Mailbox home_;
  std::stop_source source_;
  std::future<void> last_;  // last, as its end waits for the job
};

}  // namespace spikehelm::ui

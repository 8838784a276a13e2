#pragma once

#include <functional>
#include <future>

#include "engine/teaching/machine/machine.h"
#include "ui/store/gui_thread_queue.h"

namespace spikehelm::ui {

// Does one job at a time off the GUI thread. A new job cancels the one before.
class BackgroundWorker {
 public:
  struct Job {
    std::stop_token stop;
    GuiThreadQueue* queue;

    // Runs `show` on the GUI thread, unless the job has been cancelled by then.
    void deliver(std::function<void()> show) const;
  };

  ~BackgroundWorker() { cancel(); }

  void start(std::function<void(const Job&)> work);  // `work` may throw Stopped, and nothing else
  void cancel() { source_.request_stop(); }

 private:
  GuiThreadQueue queue_;
  std::stop_source source_;
  std::future<void> last_;  // the last member, as its destructor waits for the job
};

}  // namespace spikehelm::ui

#include "ui/workspaces/machines/background_worker.h"

namespace spikehelm::ui {

void BackgroundWorker::Job::deliver(std::function<void()> show) const {
  queue->post([token = stop, show = std::move(show)] {
    if (!token.stop_requested()) show();
  });
}

void BackgroundWorker::start(std::function<void(const Job&)> work) {
  cancel();
  source_ = std::stop_source();
  auto run = [job = Job{source_.get_token(), &queue_}, work = std::move(work),
              before = std::move(last_)]() mutable {
    before = {};  // waits for the job before
    try {
      if (!job.stop.stop_requested()) work(job);
    } catch (const Stopped&) {
      return;
    }
  };
  last_ = std::async(std::launch::async, std::move(run));
}

}  // namespace spikehelm::ui

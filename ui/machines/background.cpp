#include "ui/machines/background.h"

namespace spikehelm::ui {

void Background::Job::deliver(std::function<void()> show) const {
  QMetaObject::invokeMethod(
      home,
      [token = stop, show = std::move(show)] {
        if (!token.stop_requested()) show();
      },
      Qt::QueuedConnection);
}

Background::~Background() {
  giveUp();
  pool_.waitForDone();
}

void Background::giveUp() {
  pool_.clear();
  source_.request_stop();
}

void Background::start(std::function<void(const Job&)> work) {
  giveUp();
  source_ = std::stop_source();
  pool_.start([job = Job{source_.get_token(), &home_}, work = std::move(work)] {
    try {
      work(job);
    } catch (const Stopped&) {
      return;
    }
  });
}

}  // namespace spikehelm::ui

#pragma once

#include <QObject>
#include <QThreadPool>
#include <functional>

#include "engine/machine/stop.h"

namespace spikehelm::ui {

// Does one job at a time off the window's thread. A new job gives the last one up.
class Background {
 public:
  struct Job {
    std::stop_token stop;
    QObject* home;

    // Runs `show` on the window's thread, unless the job has been given up by then.
    void deliver(std::function<void()> show) const;
  };

  Background() { pool_.setMaxThreadCount(1); }
  ~Background();

  void start(std::function<void(const Job&)> work);  // which may throw Stopped, and nothing else
  void giveUp();

 private:
  QObject home_;
  std::stop_source source_;
  QThreadPool pool_;
};

}  // namespace spikehelm::ui

#pragma once

#include <QCoreApplication>
#include <QEvent>
#include <deque>
#include <functional>
#include <mutex>

namespace spikehelm::ui {

// Takes work from any thread, and does it in order on the GUI thread. Qt's queued calls do the same, but
// their lock is invisible to ThreadSanitizer, which then reports false races.
class GuiThreadQueue : public QObject {
 public:
  void post(std::function<void()> work) {
    {
      const std::lock_guard lock(mutex_);
      waiting_.push_back(std::move(work));
    }
    QCoreApplication::postEvent(this, new QEvent(QEvent::User));
  }

 private:
  void customEvent(QEvent* /*event*/) override {
    std::unique_lock lock(mutex_);
    const std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    work();
  }

  std::mutex mutex_;
  std::deque<std::function<void()>> waiting_;
};

}  // namespace spikehelm::ui

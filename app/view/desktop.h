#pragma once

#include <QTimer>
#include <memory>
#include <vector>

namespace spikehelm::view {

class Viewer;

// All windows of the program. Each run gets one of its own, and each can open more.
class Desktop : public QObject {
 public:
  explicit Desktop(QString engine_program);  // the path of `spikehelm`
  ~Desktop() override;                       // waits for the engines that its windows started

  // Empty, and not yet shown. The desktop lets go of it once it is closed and its engine has ended.
  std::shared_ptr<Viewer> addViewer();
  const std::vector<std::shared_ptr<Viewer>>& viewers() const { return viewers_; }

  void closeAll();
  void throwIfFailed() const;  // if the window that closed last was showing a failure

 private:
  void openFrom(Viewer& origin, const std::function<void(Viewer&)>& load);
  void removeClosedViewers();

  QString engine_program_;
  std::vector<std::shared_ptr<Viewer>> viewers_;
  QTimer removal_timer_;
  std::exception_ptr last_failure_;
};

}  // namespace spikehelm::view

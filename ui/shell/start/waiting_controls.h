#pragma once

#include <QWidget>
#include <functional>
#include <optional>

class QLabel;
class QProgressBar;

namespace spikehelm::ui {

// What a window without data offers: progress and Cancel while it waits, and otherwise the ways into a run.
class WaitingControls : public QWidget {
 public:
  explicit WaitingControls(const std::function<void()>& cancel);

  void offer(const QList<QAction*>& actions);
  void showWaiting(const QString& words, std::optional<double> share = {}, bool can_cancel = true);
  void showIdle();

 private:
  QWidget *waiting_, *idle_, *cancel_;
  QLabel* words_;
  QProgressBar* bar_;
};

}  // namespace spikehelm::ui

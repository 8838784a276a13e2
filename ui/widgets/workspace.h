#pragma once

#include <QWidget>

namespace spikehelm::ui {

class Session;

// One tab of the window. It is refreshed only while it is on show.
class Workspace : public QWidget {
  Q_OBJECT

 public:
  explicit Workspace(Session& session);

  virtual bool hasTimeAxis() const { return true; }
  virtual bool isWorking() const { return false; }    // what it shows is still being worked out
  virtual void setPresenting(bool /*presenting*/) {}  // it has the whole window, and should use large text

 signals:
  void presentingRequested(bool presenting);

 protected:
  virtual void showRun() = 0;  // the session has begun
  virtual void refresh() = 0;  // the data or the focus changed; there is at least one frame

  Session& session() const { return session_; }
  void showEvent(QShowEvent* event) override;

 private:
  void refreshIfShown();

  Session& session_;
};

}  // namespace spikehelm::ui

#pragma once

#include <QWidget>
#include <span>

namespace spikehelm::ui {

class Session;

// One tab of the window. It is refreshed only while it is on show.
class Workspace : public QWidget {
 public:
  explicit Workspace(Session& session);

  virtual bool hasTimeAxis() const { return true; }
  virtual bool isWorking() const { return false; }    // what it shows is still being worked out
  virtual void setPresenting(bool /*presenting*/) {}  // it has the whole window, and should use large text

 protected:
  virtual void showRun() = 0;  // the session has begun
  virtual void refresh() = 0;  // the data or the focus changed; there is at least one frame

  Session& session() const { return session_; }
  void showEvent(QShowEvent* event) override;

 private:
  void refreshIfShown();

  Session& session_;
};

struct WorkspaceTab {
  const char* title;  // in lower case, it is the name for --workspace
  Workspace* (*make)(Session&);
};

// Those that the folders' CMakeLists.txt declare, from left to right.
std::span<const WorkspaceTab> workspaceTabs();

}  // namespace spikehelm::ui

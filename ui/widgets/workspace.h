#pragma once

#include <QWidget>
#include <vector>

namespace spikehelm::ui {

class Session;

// One tab of the window. It is refreshed only while it is on show.
class Workspace : public QWidget {
  Q_OBJECT

 public:
  // `columns` names the members of RunInfo and Frame that it needs, as Session::hasColumn takes them.
  Workspace(Session& session, std::vector<const char*> columns);

  // Its tab is shown only then. `but_the_machine` leaves out what the frames from before a resume lack.
  bool hasItsColumns(bool but_the_machine = false) const;

  virtual bool hasTimeAxis() const { return true; }
  virtual bool isWorking() const { return false; }    // what it shows is still being worked out
  virtual void setPresenting(bool /*presenting*/) {}  // it has the whole window, and should use large text

 signals:
  void presentingRequested(bool presenting);

 protected:
  virtual void showRun() = 0;  // the session has begun
  virtual void refresh() = 0;  // the data or the focus changed; there is a frame, and the columns are there

  Session& session() const { return session_; }
  void showEvent(QShowEvent* event) override;

 private:
  void refreshIfShown();

  Session& session_;
  std::vector<const char*> columns_;
};

}  // namespace spikehelm::ui

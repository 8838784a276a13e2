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
  // "a|b" needs either.
  Workspace(Session& session, std::vector<const char*> columns);

  // Its tab is shown only then. `but_the_machine` leaves out what the frames from before a resume lack.
  bool hasItsColumns(bool but_the_machine = false) const;

  virtual bool hasTimeAxis() const { return true; }
  virtual bool isWorking() const { return false; }  // what it shows is still being worked out

  void setPresenting(bool presenting);  // it has the whole window, and uses larger text if it can

 signals:
  void presentingRequested(bool presenting);
  void presentingChanged(bool presenting);

 protected:
  virtual void showRun() = 0;  // the session has begun
  virtual void refresh() = 0;  // the data or the focus changed; there is a frame, and the columns are there

  // The size of its text in presenter mode, as a multiple of the usual one.
  virtual double magnificationIn(QSize /*window*/) const { return 1; }

  Session& session() const { return session_; }
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void suitTextToRoom();
  void refreshIfShown();

  Session& session_;
  std::vector<const char*> columns_;
  bool presenting_ = false;
  double magnification_ = 1;
};

}  // namespace spikehelm::ui

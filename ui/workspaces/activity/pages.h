// The pages of the Activity workspace. Only the one on show is refreshed.
#pragma once

#include <QWidget>

#include "ui/workspaces/activity/stimulator.h"

namespace spikehelm::ui::activity {

class Page : public QWidget {
 public:
  Page(const QString& title, Session& session);

  QString title() const { return property("page").toString(); }
  virtual void showRun() {}
  virtual void refresh(const Scope& scope) = 0;

 protected:
  Session& session() const { return session_; }

 private:
  Session& session_;
};

// From left to right. The last shows the response to a stimulus.
std::vector<Page*> makePages(Session& session, Stimulator& stimulator);

}  // namespace spikehelm::ui::activity

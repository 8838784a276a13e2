// A workspace with several pages about the neurons of one area. Only the page on show is refreshed.
#pragma once

#include "ui/plot/activity/layers.h"
#include "ui/widgets/workspace.h"

class QComboBox;
class QStackedWidget;

namespace spikehelm::ui {

class Page : public QWidget {
 public:
  Page(const QString& title, Session& session);

  QString title() const { return property("page").toString(); }
  virtual void showRun() {}
  virtual void refresh(const activity::Scope& scope) = 0;
  virtual bool isWorking() const { return false; }  // what it shows is still being worked out

 protected:
  Session& session() const { return session_; }

 private:
  Session& session_;
};

class PagedWorkspace : public Workspace {
 public:
  using Workspace::Workspace;

  bool isWorking() const override;

 protected:
  // Called once. `controls` fill the rest of the strip that has the pages' tabs and the choice of an area.
  void setPages(const QString& name, const QString& help, std::vector<Page*> pages, QLayout* controls);
  void showLastPage();
  activity::Scope scope() const;

 private:
  void showRun() override;
  void refresh() override;

  std::vector<Page*> pages_;
  QStackedWidget* stack_ = nullptr;
  QComboBox* area_ = nullptr;
};

}  // namespace spikehelm::ui

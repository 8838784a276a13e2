// A workspace whose panels differ between a run of the engine and a watched program.
#pragma once

#include <functional>

#include "ui/widgets/workspace.h"

namespace spikehelm::ui {

class RunPage : public QWidget {
 public:
  explicit RunPage(Session& session) : session_(session) {}

  virtual void showRun() {}
  virtual void refresh() = 0;

 protected:
  Session& session() const { return session_; }

 private:
  Session& session_;
};

class RunPageWorkspace : public Workspace {
 public:
  using MakePage = std::function<RunPage*(bool is_program)>;

  RunPageWorkspace(Session& session, std::vector<const char*> columns, MakePage make);

 private:
  void makePage();
  void showRun() override;
  void refresh() override { page_->refresh(); }

  MakePage make_;
  bool is_program_ = false;
  RunPage* page_ = nullptr;
};

}  // namespace spikehelm::ui

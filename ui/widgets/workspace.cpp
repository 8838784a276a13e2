#include "ui/widgets/workspace.h"

#include "ui/store/session.h"

namespace spikehelm::ui {

Workspace::Workspace(Session& session) : session_(session) {
  connect(&session_, &Session::began, this, &Workspace::showRun);
  connect(&session_, &Session::viewsChanged, this, &Workspace::refreshIfShown);
}

void Workspace::showEvent(QShowEvent* /*event*/) { refreshIfShown(); }

void Workspace::refreshIfShown() {
  if (isVisible() && session_.latest() != nullptr) refresh();
}

}  // namespace spikehelm::ui

#include "ui/widgets/workspace.h"

#include "ui/store/session.h"

namespace spikehelm::ui {

Workspace::Workspace(Session& session, std::vector<const char*> columns)
    : session_(session), columns_(std::move(columns)) {
  connect(&session_, &Session::began, this, &Workspace::showRun);
  connect(&session_, &Session::viewsChanged, this, &Workspace::refreshIfShown);
}

bool Workspace::hasItsColumns(bool but_the_machine) const {
  return std::ranges::all_of(columns_, [&](std::string_view name) {
    return session_.hasColumn(name) || (but_the_machine && name != "is_program");
  });
}

void Workspace::showEvent(QShowEvent* /*event*/) { refreshIfShown(); }

void Workspace::refreshIfShown() {
  if (isVisible() && session_.latest() != nullptr && hasItsColumns()) refresh();
}

}  // namespace spikehelm::ui

#pragma once

#include "ui/widgets/workspace.h"
#include "ui/workspaces/activity/pages.h"

class QComboBox;
class QStackedWidget;

namespace spikehelm::ui {

// What the neurons do: rates, spikes, their statistics, and the response to a stimulus.
class ActivityWorkspace : public Workspace {
 public:
  explicit ActivityWorkspace(Session& session);

 private:
  QLayout* makeStrip();
  void showRun() override;
  void refresh() override;
  void showResponse();

  activity::Stimulator stimulator_;
  std::vector<activity::Page*> pages_;
  QStackedWidget* stack_;
  QComboBox* area_;
};

}  // namespace spikehelm::ui

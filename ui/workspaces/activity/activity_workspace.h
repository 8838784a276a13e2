#pragma once

#include "ui/widgets/paged_workspace.h"
#include "ui/workspaces/activity/stimulator.h"

namespace spikehelm::ui {

// What the neurons do: rates, spikes, their statistics, and the response to a stimulus.
class ActivityWorkspace : public PagedWorkspace {
 public:
  explicit ActivityWorkspace(Session& session);

 private:
  QWidget* makeStimulateButton();
  void showResponse();

  activity::Stimulator stimulator_;
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/widgets/plot_panel.h"
#include "ui/widgets/workspace.h"

class QCheckBox;

namespace spikehelm::ui {

namespace weights {
class ProjectionList;
}

// How each projection's weights are distributed, and how learning changes them.
class WeightsWorkspace : public Workspace {
 public:
  explicit WeightsWorkspace(Session& session);

 private:
  void showRun() override;
  void refresh() override;

  weights::ProjectionList* list_;
  PlotPanel distribution_, course_, mean_;
  QCheckBox* spread_;
};

}  // namespace spikehelm::ui

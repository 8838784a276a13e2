#pragma once

#include <functional>

#include "ui/widgets/panel.h"
#include "ui/workspaces/weights/projections.h"

class QLineEdit;
class QTreeView;

namespace spikehelm::ui::weights {

class ProjectionFilter;
class ProjectionRows;

// A row for each projection, with its weights at the cursor. It can be sorted and filtered, as a model may
// have thousands.
class ProjectionList : public Panel {
 public:
  explicit ProjectionList(std::function<void()> on_choice);

  void showRun(const RunInfo& run);
  void refresh(const History& history, double time_ms, std::optional<uint32_t> target_area);

  const Projection* chosen() const;  // null if the filter leaves none

 private:
  void keepOneChosen();

  ProjectionRows* rows_;
  ProjectionFilter* filter_;
  QLineEdit* words_;
  QTreeView* view_;
};

}  // namespace spikehelm::ui::weights

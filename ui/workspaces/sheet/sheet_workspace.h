#pragma once

#include "ui/widgets/plot_panel.h"
#include "ui/widgets/workspace.h"

class QComboBox;
class QGridLayout;

namespace spikehelm::ui {

namespace sheet {
class SheetView;
class SpotPanel;
}  // namespace sheet

// Where on their sheets the spatial populations fire. A click stimulates a spot.
class SheetWorkspace : public Workspace {
 public:
  explicit SheetWorkspace(Session& session);

 private:
  void showRun() override;
  void refresh() override;

  void arrangeMaps();
  void refreshMaps();
  void chooseSpot(size_t view, QPointF spot, bool stimulates);

  std::vector<size_t> shown_;  // a sheet for each of the first views
  size_t active_ = 0;          // the sheet of the spot and the profile
  bool has_chosen_profile_ = false;
  std::vector<sheet::SheetView*> views_;
  QGridLayout* grid_;
  Panel* maps_ = new Panel;
  PlotPanel profile_;
  sheet::SpotPanel* spot_;
  QComboBox *sheets_, *average_, *along_;
};

}  // namespace spikehelm::ui

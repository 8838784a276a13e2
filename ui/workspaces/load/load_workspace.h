#pragma once

#include <array>

#include <optional>
#include "ui/widgets/workspace.h"

class QComboBox;
class QLabel;

namespace spikehelm::ui {

class PagedBars;
class Panel;
class RebalancePanel;
class TextLine;
class TimelinePanel;
class TimePlotView;
struct Phase;

// Where the ranks' time goes, why, and what moving neurons would gain.
class LoadWorkspace : public Workspace {
 public:
  explicit LoadWorkspace(Session& session);

 private:
  QWidget* makeDiagnosis();
  void makeTimePanel();
  void showRun() override;
  void refresh() override;
  void refreshDiagnosis();
  void refreshTimePlots();
  void refreshPlacement();
  const Phase& phase() const;

  QLabel* diagnosis_;
  std::array<TextLine*, 3> figures_{};
  QComboBox* phase_;
  TimePlotView *rates_, *phases_, *efficiency_;
  PagedBars *placement_, *tiles_;
  Panel *time_panel_, *placement_panel_, *tiles_panel_;
  RebalancePanel* rebalance_;
  TimelinePanel* timeline_;
  std::optional<uint32_t> busiest_;
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/widgets/workspace.h"

namespace spikehelm::ui {

class CortexView;
class Panel;
class PlotView;
class TextLine;
class TimePlotView;

// The workspace that shows activity, load and traffic side by side.
class OverviewWorkspace : public Workspace {
 public:
  explicit OverviewWorkspace(Session& session);

 private:
  QWidget* makeBalanceFigure();
  void showRun() override;
  void refresh() override;
  void refreshTraffic();
  void refreshBalanceFigure();

  CortexView* cortex_;
  TimePlotView *rates_, *load_, *balance_;
  PlotView* traffic_;
  Panel *cortex_panel_, *rates_panel_, *traffic_panel_;
  QString cortex_explanation_;
  TextLine *figure_ = nullptr, *verdict_ = nullptr;
};

}  // namespace spikehelm::ui

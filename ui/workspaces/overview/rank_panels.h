#pragma once

#include "ui/widgets/panel.h"
#include "ui/widgets/time_plot_view.h"

namespace spikehelm::ui::overview {

// The load on several ranks, and the traffic between them.
class RankPanels {
 public:
  RankPanels(Session& session, bool narrow);

  void refresh();

  Panel *const load_panel = new Panel, *const traffic_panel = new Panel;

 private:
  QWidget* makeBalanceFigure();
  void refreshTraffic();
  void refreshBalanceFigure();

  Session& session_;
  TimePlotView *load_, *balance_;
  PlotView* traffic_;
  TextLine *figure_ = nullptr, *verdict_ = nullptr;
};

}  // namespace spikehelm::ui::overview

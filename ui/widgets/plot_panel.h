#pragma once

#include "ui/widgets/panel.h"
#include "ui/widgets/plot_view.h"

namespace spikehelm::ui {

// A plot in its panel.
struct PlotPanel {
  explicit PlotPanel(PlotView* plot_view) : view(plot_view) { panel->addView(view); }

  double top() const { return view->plot().y.high; }
  void show(CaptionedPlot figure) const {
    panel->describe(figure.title, figure.explanation);
    view->setPlot(std::move(figure.plot));
  }

  Panel* panel = new Panel;
  PlotView* view;
};

}  // namespace spikehelm::ui

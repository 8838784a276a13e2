#pragma once

#include <QWidget>

namespace spikehelm::ui {

class CortexView;
class Panel;
class PlotView;
class Session;
class TextLine;

// The workspace that shows activity, load and traffic side by side.
class Overview : public QWidget {
 public:
  explicit Overview(Session& session);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* makeBalanceFigure();
  void showRun();
  void refresh();
  void refreshBalanceFigure();

  Session& session_;
  CortexView* cortex_;
  PlotView *rates_, *load_, *balance_, *traffic_;
  Panel *cortex_panel_, *rates_panel_;
  TextLine *figure_ = nullptr, *verdict_ = nullptr;
};

}  // namespace spikehelm::ui

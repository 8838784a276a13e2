#pragma once

#include "ui/widgets/panel.h"
#include "ui/widgets/run_page.h"

class QCheckBox;
class QComboBox;

namespace spikehelm::ui {

class ExchangeTable;
class FlowView;
class MatrixView;
class TimePlotView;
enum class Measure;
struct RankTraffic;

// What travels between the ranks, for which areas, and what each exchange has cost.
class EngineTraffic : public RunPage {
 public:
  explicit EngineTraffic(Session& session);

 private:
  void makeControls();
  void showRun() override;
  void refresh() override;
  void refreshControls();
  void refreshTimePlot();
  void showTraffic(RankTraffic traffic);
  void showAreas(const RankTraffic& traffic);
  void showNoTraffic(const QString& why);
  Measure measure() const;

  QComboBox *measure_, *unit_;
  QCheckBox* animate_;
  MatrixView *ranks_, *areas_;
  FlowView* flow_;
  ExchangeTable* table_;
  TimePlotView* over_time_;
  TextLine *rank_total_, *area_remark_;
  Panel *ranks_panel_ = new Panel, *areas_panel_ = new Panel, *flow_panel_ = new Panel;
  Panel *table_panel_ = new Panel, *time_panel_ = new Panel;
};

}  // namespace spikehelm::ui

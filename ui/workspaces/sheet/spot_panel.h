#pragma once

#include "ui/plot/table.h"
#include "ui/store/session.h"
#include "ui/widgets/panel.h"

class QDoubleSpinBox;
class QPushButton;

namespace spikehelm::ui::sheet {

// Holds the spot, and the stimulus that goes there.
class SpotPanel : public Panel {
 public:
  explicit SpotPanel(Session& session);

  // The spot starts in the middle of a sheet, but stays if the last one had the same size. Until the user
  // changes a setting, they all follow the last stimulus up to the cursor that went to a spot of this sheet.
  void setSheet(const SheetInfo& info);
  void forgetSheet();

  bool hasSpot() const { return is_users_ || has_followed_; }  // other than the middle
  QPointF spot() const;
  void setSpot(QPointF spot);
  double radius() const;

  bool canStimulate(const SheetInfo& info) const;
  void stimulate();  // if it can

 private:
  void suitBoxesTo(const SheetInfo& info);
  void followLastStimulus(uint32_t population);
  void showState();
  Table table() const;

  Session& session_;
  std::optional<SheetInfo> sheet_;
  bool is_users_ = false, has_followed_ = false;
  bool is_setting_ = false;  // the boxes are being changed, but not by the user
  QDoubleSpinBox *current_, *duration_, *radius_, *x_, *y_;
  QPushButton* send_;
};

}  // namespace spikehelm::ui::sheet

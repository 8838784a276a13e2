#pragma once

#include <array>
#include <optional>

#include "engine/protocol/settings.h"
#include "ui/widgets/panel.h"

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLayout;
class QSpinBox;

namespace spikehelm::ui {

class Session;

// The controls of load balancing, and the last preview's or rebalance's figures.
class RebalancePanel : public Panel {
 public:
  explicit RebalancePanel(Session& session);

  void refresh();

 private:
  using FigureRow = std::array<TextLine*, 4>;

  QLayout* makeMoveControls();
  QLayout* makeCostControls();
  QLayout* makeFigures();
  Strategy strategy() const;
  void showState();

  Session& session_;
  QWidget* controls_;
  QComboBox *strategy_ = nullptr, *cost_ = nullptr;
  QCheckBox* automatic_ = nullptr;
  QSpinBox* slow_rank_ = nullptr;
  QDoubleSpinBox* slow_factor_ = nullptr;
  TextLine *heading_, *remark_;
  FigureRow balance_{}, speedup_{};
  std::optional<uint32_t> selected_rank_;
};

}  // namespace spikehelm::ui

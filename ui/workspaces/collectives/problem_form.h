#pragma once

#include <QWidget>
#include <functional>

#include "engine/protocol/collective/spec.h"

class QComboBox;
class QSpinBox;

namespace spikehelm::ui {

// A row of controls for all of a collective but its algorithm.
class ProblemForm : public QWidget {
 public:
  explicit ProblemForm(const std::function<void()>& on_change);

  void setRanks(uint32_t ranks);
  Collective collective() const;
  CollectiveSpec spec(Algorithm algorithm) const;

 private:
  void enableWhatApplies();

  QComboBox *collective_, *size_, *operator_;
  QSpinBox* root_;
};

}  // namespace spikehelm::ui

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
  // Unless it is whole, it leaves out the root and the operator.
  explicit ProblemForm(const std::function<void()>& on_change, bool is_whole = true);

  void setCollective(Collective collective);
  void setRanks(uint32_t ranks);
  Collective collective() const;
  CollectiveSpec spec(Algorithm algorithm) const;

 private:
  void showWhatApplies();

  bool is_whole_;
  QComboBox *collective_, *size_, *operator_;
  QSpinBox *root_, *segments_;
};

}  // namespace spikehelm::ui

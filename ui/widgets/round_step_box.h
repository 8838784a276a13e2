#pragma once

#include <QDoubleSpinBox>

namespace spikehelm::ui {

// Its arrows go through round numbers, so that a few clicks lead from 200 to 10, or from 1 to 0.1.
class RoundStepBox : public QDoubleSpinBox {
 public:
  void stepBy(int steps) override;

 private:
  double nextSize(double size, bool grows) const;
};

}  // namespace spikehelm::ui

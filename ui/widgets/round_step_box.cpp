#include "ui/widgets/round_step_box.h"

#include <cmath>

namespace spikehelm::ui {

void RoundStepBox::stepBy(int steps) {
  interpretText();
  for (int done = 0; done < std::abs(steps); ++done) {
    const double sign = std::copysign(1, value() == 0 ? steps : value());
    setValue(sign * nextSize(std::abs(value()), (steps > 0) == (sign > 0)));
  }
}

// The nearest round number beyond `size` that the box can show.
double RoundStepBox::nextSize(double size, bool grows) const {
  constexpr int kDecades = 16;
  double below = 0;
  for (int decade = 0; decade < kDecades; ++decade) {
    for (const double step : {1.0, 1.5, 2.0, 3.0, 5.0, 7.0}) {
      const double next = std::floor(step * std::pow(10, decade)) / std::pow(10, decimals());
      if (grows ? next > size : next >= size) return grows ? next : below;
      below = next;
    }
  }
  return size;
}

}  // namespace spikehelm::ui

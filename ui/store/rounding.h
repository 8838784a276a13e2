#pragma once

#include <cmath>
#include <initializer_list>

namespace spikehelm::ui {

// The least mantissa times a power of ten that is not below `value`; 1 if that is not positive.
inline double roundUp(double value, std::initializer_list<double> mantissas) {
  if (!(value > 1e-300) || !(value < 1e300)) return 1;
  const double decade = std::pow(10.0, std::floor(std::log10(value)));
  for (const double mantissa : mantissas) {
    if (mantissa * decade >= value * (1 - 1e-12)) return mantissa * decade;
  }
  return 10 * decade;
}

inline double niceAbove(double value) { return roundUp(value, {1, 2, 5}); }

}  // namespace spikehelm::ui

// From values to ticks and colours.
#pragma once

#include <QRgb>
#include <span>
#include <vector>

#include "ui/store/rounding.h"

namespace spikehelm::ui {

// The multiples of a nice step within [low, high]; `most` of them at most, which must be 2 or more.
std::vector<double> niceTicks(double low, double high, int most);

// Powers of ten within [low, high], or also their doubles and fivefolds if there is room; `most` at most.
std::vector<double> decadeTicks(double low, double high, int most);

// The top of a colour scale that holds `peak`. It stays at `previous` if that fits well enough, so that the
// colours do not flicker.
double steadyTop(double previous, double peak);

// Each map grows steadily lighter, so that it reads without colour vision and in grey. `opposed` is for
// signed values: it is blue at one end, red at the other, and lightest in the middle.
enum class ColorMap { inferno, viridis, ice, opposed };

std::span<const QRgb> colorStops(ColorMap map);  // evenly spaced
QRgb colorAt(ColorMap map, double level);        // level from 0 to 1

// Runs from `bottom` to `top`.
struct ColorScale {
  ColorMap map = ColorMap::viridis;
  double top = 1;
  bool square_root = false;  // spreads the low values, where most firing rates lie
  double bottom = 0;
  bool logarithmic = false;  // bottom must then be above 0

  double level(double value) const;
  QRgb color(double value) const { return colorAt(map, level(value)); }
  std::vector<double> ticks(double least_gap) const;  // ascending, with levels at least this far apart
};

}  // namespace spikehelm::ui

#include "ui/plot/scales.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace spikehelm::ui {
namespace {

// Samples of the maps by van der Walt and Smith (CC0), and a ramp of blues.
constexpr std::array<QRgb, 11> kInferno = {0x000004, 0x160b39, 0x420a68, 0x6a176e, 0x932667, 0xbc3754,
                                           0xdd513a, 0xf37819, 0xfca50a, 0xf6d746, 0xfcffa4};
constexpr std::array<QRgb, 11> kViridis = {0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c,
                                           0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725};
constexpr std::array<QRgb, 7> kIce = {0x0d1f3a, 0x173a66, 0x1f5f96, 0x3487b9, 0x62afd1, 0x86cfe4, 0xb0edf7};
constexpr std::array<QRgb, 7> kOpposed = {0x1c4f9c, 0x4a8ac4, 0xa3c8e2, 0xf1f0ee,
                                          0xf2b596, 0xd9694c, 0xa31c28};

}  // namespace

std::vector<double> niceTicks(double low, double high, int most) {
  std::vector<double> ticks;
  if (!(high > low) || !std::isfinite(high - low)) return ticks;
  const double step = niceAbove((high - low) / (most - 1));
  const double first = std::ceil(low / step - 1e-9);
  for (int i = 0; i < most && first + i <= high / step + 1e-9; ++i) ticks.push_back((first + i) * step);
  return ticks;
}

std::vector<double> decadeTicks(double low, double high, int most) {
  if (!(low > 0) || !(high > low) || !std::isfinite(high)) return {};
  const auto within = [&](std::initializer_list<double> mantissas, int stride) {
    std::vector<double> ticks;
    for (int power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high) + 1e-9;
         ++power) {
      for (const double mantissa : mantissas) {
        const double value = mantissa * std::pow(10.0, power);
        if (power % stride == 0 && value >= low * (1 - 1e-9) && value <= high * (1 + 1e-9))
          ticks.push_back(value);
      }
    }
    return ticks;
  };
  std::vector<double> ticks = within({1, 2, 5}, 1);
  for (int stride = 1; std::ssize(ticks) > std::max(most, 1); ++stride) ticks = within({1}, stride);
  return ticks;
}

double steadyTop(double previous, double peak) {
  if (peak <= previous && peak > 0.55 * previous) return previous;
  return roundUp(peak, {1, 1.5, 2, 3, 4, 5, 6, 8});
}

std::span<const QRgb> colorStops(ColorMap map) {
  if (map == ColorMap::inferno) return kInferno;
  if (map == ColorMap::viridis) return kViridis;
  if (map == ColorMap::opposed) return kOpposed;
  return kIce;
}

QRgb colorAt(ColorMap map, double level) {
  const std::span<const QRgb> stops = colorStops(map);
  const double at = (level > 0 ? std::min(level, 1.0) : 0) * (stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(at), stops.size() - 2);
  const auto blend = [&](int (*channel)(QRgb)) {
    const int from = channel(stops[below]);
    return qRound(from + (at - below) * (channel(stops[below + 1]) - from));
  };
  return qRgb(blend(qRed), blend(qGreen), blend(qBlue));
}

double ColorScale::level(double value) const {
  if (!(value > bottom)) return 0;
  if (logarithmic) return std::min(std::log(value / bottom) / std::log(top / bottom), 1.0);
  const double linear = std::min((value - bottom) / (top - bottom), 1.0);
  if (!square_root) return linear;
  if (map != ColorMap::opposed) return std::sqrt(linear);
  return 0.5 + std::copysign(std::sqrt(std::abs(2 * linear - 1)), linear - 0.5) / 2;
}

std::vector<double> ColorScale::ticks(double least_gap) const {
  if (logarithmic) return decadeTicks(bottom, top, std::clamp(static_cast<int>(0.7 / least_gap), 2, 7));
  if (!square_root) {
    const std::vector<double> even =
        niceTicks(bottom, top, std::clamp(static_cast<int>(1 / least_gap) + 1, 2, 7));
    return even.size() > 1 ? even : std::vector<double>{bottom, top};
  }
  if (map == ColorMap::opposed) {
    if (least_gap > 0.25) return {bottom, 0, top};
    return {bottom, bottom / 4, 0, top / 4, top};
  }
  std::vector<double> chosen = {top};
  for (double value = niceAbove(top); level(value) >= least_gap;) {
    if (level(chosen.back()) - level(value) >= least_gap) chosen.push_back(value);
    const double smaller = niceAbove(value / 3);
    if (smaller >= value) break;
    value = smaller;
  }
  chosen.push_back(0);
  std::reverse(chosen.begin(), chosen.end());
  return chosen;
}

}  // namespace spikehelm::ui

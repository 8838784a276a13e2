#include "ui/plot/labels.h"

#include <QLineF>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace spikehelm::ui {
namespace {

bool isFree(const QRectF& box, const std::vector<QRectF>& taken) {
  return std::none_of(taken.begin(), taken.end(), [&](const QRectF& other) { return other.intersects(box); });
}

double gapBetween(const QRectF& box, const Disc& disc) {
  const QPointF apart = disc.centre - nearestPoint(box, disc.centre);
  return std::sqrt(QPointF::dotProduct(apart, apart)) - disc.radius;
}

// The box that lies `gap` from the disc in the direction of `angle`.
QRectF boxBeside(const Disc& disc, QSizeF size, double angle, double gap) {
  const QPointF direction(std::cos(angle), std::sin(angle));
  const QPointF touch = disc.centre + direction * (disc.radius + gap);
  QRectF box({}, size);
  box.moveCenter(touch + QPointF(std::clamp(2 * direction.x(), -1.0, 1.0) * size.width() / 2,
                                 std::clamp(2 * direction.y(), -1.0, 1.0) * size.height() / 2));
  return box;
}

// Covering a disc is bad, and lying close to another disc leaves doubt about whose label it is.
double clutter(const QRectF& box, const std::vector<Disc>& discs, size_t own) {
  double cost = 0;
  for (size_t other = 0; other < discs.size(); ++other) {
    const double gap = gapBetween(box, discs[other]);
    if (other != own && gap < 5) cost += gap < 0 ? 30 - 4 * gap : 5 - gap;
  }
  return cost;
}

}  // namespace

QPointF nearestPoint(const QRectF& box, QPointF to) {
  return {std::clamp(to.x(), box.left(), box.right()), std::clamp(to.y(), box.top(), box.bottom())};
}

std::vector<QRectF> placeFlags(const std::vector<Flag>& flags, const QRectF& strip, int lanes) {
  std::vector<QRectF> places(flags.size());
  std::vector<QRectF> taken;
  const double height = std::floor(strip.height() / std::max(lanes, 1));
  for (size_t i = flags.size(); i-- > 0;) {
    for (int choice = 0; choice < 2 * lanes; ++choice) {
      const int lane = choice / 2;
      const QRectF box(flags[i].x - (choice % 2) * flags[i].width, strip.bottom() - (lane + 1) * height,
                       flags[i].width, height - 1);
      if (box.left() < strip.left() || box.right() > strip.right()) continue;
      if (!isFree(box.adjusted(-2, 0, 2, 0), taken)) continue;
      places[i] = taken.emplace_back(box);
      break;
    }
  }
  return places;
}

std::vector<QRectF> placeBesideDiscs(const std::vector<Disc>& discs, const std::vector<QSizeF>& sizes,
                                     const QRectF& bounds) {
  constexpr int kDirections = 12;
  std::vector<QRectF> places(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (!bounds.contains(discs[i].centre)) continue;
    QRectF best;
    double least = INFINITY;
    for (const double gap : {1.0, 9.0, 18.0, 30.0}) {
      for (int turn = 0; turn < kDirections && gap < least; ++turn) {
        const QRectF box = boxBeside(discs[i], sizes[i], 2 * std::numbers::pi * turn / kDirections, gap);
        if (!bounds.contains(box) || !isFree(box, places)) continue;
        const double cost = gap + clutter(box, discs, i) + (turn % 3 == 0 ? 0 : 1);
        if (cost < least) {
          least = cost;
          best = box;
        }
      }
    }
    places[i] = best;
  }
  return places;
}

}  // namespace spikehelm::ui

// Finds places for labels so that none covers another. A label without a place gets a null rectangle.
#pragma once

#include <QRectF>
#include <vector>

namespace spikehelm::ui {

struct Flag {
  double x = 0, width = 0;
};

// Divides `strip` into lanes, and puts each flag in one with its left or right end at its x. Later flags
// choose first.
std::vector<QRectF> placeFlags(const std::vector<Flag>& flags, const QRectF& strip, int lanes);

struct Disc {
  QPointF centre;
  double radius = 0;
};

// A label beside each disc, off the other discs where that can be done. Earlier discs choose first.
std::vector<QRectF> placeBesideDiscs(const std::vector<Disc>& discs, const std::vector<QSizeF>& sizes,
                                     const QRectF& bounds);

QPointF nearestPoint(const QRectF& box, QPointF to);

}  // namespace spikehelm::ui

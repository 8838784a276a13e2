// The marks of a Plot: flags for moments, and bands for what lasted. Both share the lanes above the data.
#pragma once

#include "ui/plot/mapping.h"

namespace spikehelm::ui {

constexpr double kLaneHeight = 16;

// The lanes that the plot's bands take if none is to cover another.
int lanesOfBands(const Plot& plot);

void paintShades(QPainter& painter, const Mapping& map);  // goes below the data
void paintMarks(QPainter& painter, const Mapping& map, const QRectF& bounds);

// The details of the newest few marks at a point.
QStringList readMarks(const Mapping& map, QPointF point);

}  // namespace spikehelm::ui

// Qt's SVG writer ignores clipping, and readers of drawings blur small images. So plots crop for themselves.
#pragma once

#include <QLineF>
#include <QPolygonF>
#include <optional>

class QImage;
class QPainter;

namespace spikehelm::ui {

bool paintsVectors(const QPainter& painter);

std::optional<QLineF> cropped(const QLineF& line, const QRectF& area);

void drawCroppedPolyline(QPainter& painter, const QPolygonF& line, const QRectF& area);

// Stretches an image of cells over `place`, with sharp edges.
void drawCroppedCells(QPainter& painter, const QImage& cells, const QRectF& place, const QRectF& area);

}  // namespace spikehelm::ui

// A machine's network as a plain value, which can be painted on any device and read back at any point.
#pragma once

#include <QColor>
#include <QRectF>
#include <QString>

#include "engine/teaching/machine/flow.h"

class QPainter;

namespace spikehelm::ui {

// Only a full network of more than 224 nodes has more.
constexpr size_t kMostDrawnLinks = 25'000;

// Points lie in the unit square.
struct NetworkFigure {
  struct Curve {
    LinkLoad load;
    QPointF control;  // of a quadratic curve between the link's ends
  };

  uint32_t nodes = 0;
  std::vector<QPointF> vertices;
  std::vector<Curve> curves;  // the busiest last
  size_t links = 0;           // of the machine
  double aspect = 0;          // width over height; 0 fills any room
  double spacing = 1;         // between neighbouring nodes, as a share of the width
  double busiest_bytes = 0;
};

NetworkFigure networkFigure(const Flow& flow);

void paintNetwork(QPainter& painter, const QRectF& bounds, const NetworkFigure& figure);

// These paint the figure's two layers. The links are slow to paint but need no theme or font, so any thread
// may do it.
void paintLinks(QPainter& painter, const QRectF& bounds, const NetworkFigure& figure, const QColor& idle,
                const std::stop_token& stop = {});
void paintVerticesAndKey(QPainter& painter, const QRectF& bounds, const NetworkFigure& figure);

// The loads of the link under a point, as plain text; empty if there is none.
QString readOut(const NetworkFigure& figure, const QRectF& bounds, QPointF point);

}  // namespace spikehelm::ui

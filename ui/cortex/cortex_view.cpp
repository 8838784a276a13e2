#include "ui/cortex/cortex_view.h"

#include <QPainter>

#include "engine/base/text.h"
#include "ui/store/wording.h"
#include "ui/theme.h"

namespace spikehelm::ui {

CortexView::CortexView() : BallView("Cortex", {"pathway", {.azimuth = -4, .elevation = 9}, {}}) {}

std::vector<Corner> CortexView::linkQuads() const {
  const QVector3D eye = orbit().eye();
  const std::vector<float> level = levels();
  std::vector<Corner> corners;
  for (const CortexLayout::Link& link : model().links) {
    const QVector3D from = model().nodes[link.source].position, to = model().nodes[link.target].position;
    const QVector3D side = QVector3D::crossProduct(to - from, eye - from).normalized() *
                           (orbit().half_height * (0.006F + 0.006F * link.strength));
    corners.push_back({from - side, {-1, 0, link.strength, level[link.source]}});
    corners.push_back({from + side, {1, 0, link.strength, level[link.source]}});
    corners.push_back({to + side, {1, 1, link.strength, level[link.target]}});
    corners.push_back({to - side, {-1, 1, link.strength, level[link.target]}});
  }
  return corners;
}

void CortexView::setLinkUniforms(Stage& stage) const { stage.setRamp(kLinkLayer, scale().map); }

void CortexView::paintFlatLinks(QPainter& painter) const {
  for (const CortexLayout::Link& link : model().links) {
    painter.setPen(QPen(theme().line, 0.7 + link.strength));
    painter.drawLine(discs()[link.source].centre, discs()[link.target].centre);
  }
}

void CortexView::paintOver(QPainter& painter) const {
  if (!model().has_positions) return;
  const QPointF origin(44, 44);
  painter.setPen(theme().muted);
  for (const auto& [axis, name] : {std::pair{QVector3D(1, 0, 0), "front"}, {QVector3D(0, 1, 0), "up"}}) {
    const QVector3D seen = orbit().turn().map(axis);
    const QPointF direction(seen.x(), -seen.y());
    painter.drawLine(origin, origin + 16 * direction);
    const QPointF middle = origin + QPointF(32 * direction.x(), 25 * direction.y());
    painter.drawText(QRectF(middle, QSizeF()).adjusted(-20, -8, 20, 8), Qt::AlignCenter, name);
  }
}

QString CortexView::remark() const { return model().has_positions ? "" : "Places are schematic."; }

QString CortexView::describeBall(size_t ball) const {
  const CortexLayout::Node& node = model().nodes[ball];
  return QString("%1, %2 neurons\n%3 %4")
      .arg(node.name, text(format_count(node.neurons)), formatValue(value(ball)), quantity().unit);
}

}  // namespace spikehelm::ui

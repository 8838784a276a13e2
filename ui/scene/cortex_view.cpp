#include "ui/scene/cortex_view.h"

#include <QPainter>
#include <cmath>

#include "engine/base/text.h"
#include "ui/plot/theme.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

CortexView::CortexView(std::function<void(uint32_t)> on_click)
    : BallView("Cortex", {"pathway", {.azimuth = -4, .elevation = 9}, {}}, std::move(on_click)) {}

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

void CortexView::setLinkUniforms(QuadRenderer& renderer) const {
  renderer.setRamp(kLinkLayer, scale().map);
  renderer.setVertexNumber(kLinkLayer, "rest", static_cast<float>(scale().level(0)));
}

void CortexView::paintFlatLinks(QPainter& painter) const {
  for (const CortexLayout::Link& link : model().links) {
    painter.setPen(QPen(theme().line, 0.7 + link.strength));
    painter.drawLine(discs()[link.source].centre, discs()[link.target].centre);
  }
}

void CortexView::paintOver(QPainter& painter) const { paintCompass(painter); }

QString CortexView::remark() const { return model().has_positions ? "" : "Places are schematic."; }

QString CortexView::describeBall(size_t ball) const {
  const CortexLayout::Node& node = model().nodes[ball];
  return QString("%1, %2 neurons\n%3 %4")
      .arg(node.name, text(format_count(node.neurons)),
           std::isnan(value(ball)) ? "–" : QString::number(value(ball), 'g', 6), quantity().unit);
}

}  // namespace spikehelm::ui

#include "ui/cortex/cortex_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "engine/base/text.h"
#include "ui/cortex/scene.h"
#include "ui/store/wording.h"
#include "ui/theme.h"

namespace spikehelm::ui {
namespace {

constexpr int kFooterHeight = 16;
constexpr size_t kMostLabels = 100;
constexpr float kDegreesPerPixel = 0.4F;

}  // namespace

CortexView::CortexView() : scene_(std::make_unique<CortexScene>()) {
  setObjectName("Cortex");
  setAccessibleName("Cortex");
  setMouseTracking(true);
  setCursor(Qt::OpenHandCursor);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

CortexView::~CortexView() = default;

void CortexView::setModel(CortexLayout layout) {
  layout_ = std::move(layout);
  values_.assign(layout_.nodes.size(), NAN);
  resetCamera();
}

void CortexView::setValues(std::vector<double> values, const ColorScale& scale, const Quantity& quantity) {
  values_ = std::move(values);
  values_.resize(layout_.nodes.size(), NAN);
  scale_ = scale;
  quantity_ = quantity;
  picture_ = {};
  update();
}

QRect CortexView::viewport() const {
  return {QPoint(), (size() - QSize(static_cast<int>(kColorBarWidth), kFooterHeight)).expandedTo({1, 1})};
}

void CortexView::resetCamera() {
  orbit_ = isFlat() ? Orbit{} : Orbit{.azimuth = -4, .elevation = 9};
  orbit_.fit(layout_, viewport().size());
  cameraMoved();
}

void CortexView::cameraMoved() {
  const QFontMetrics metrics(ui::font(Type::tick));
  std::vector<QSizeF> sizes;
  discs_.clear();
  for (const CortexLayout::Node& node : layout_.nodes) {
    discs_.push_back(orbit_.project(node, viewport()));
    if (sizes.size() < kMostLabels)
      sizes.emplace_back(std::min(metrics.horizontalAdvance(node.name), 100) + 4, 12);
  }
  labels_ = placeBesideDiscs(discs_, sizes, viewport());
  picture_ = {};
  update();
}

void CortexView::renderScene() {
  std::vector<float> levels;
  levels.reserve(values_.size());
  for (const double value : values_) levels.push_back(static_cast<float>(scale_.level(value)));
  picture_ = scene_->render(layout_, levels, scale_.map, orbit_, viewport().size() * devicePixelRatioF());
  if (!picture_.isNull()) return;
  scene_.reset();
  unsetCursor();
  resetCamera();
}

void CortexView::paintEvent(QPaintEvent* /*event*/) {
  if (!isFlat() && picture_.isNull()) renderScene();
  QPainter painter(this);
  painter.fillRect(rect(), theme().panel);
  if (!isFlat()) painter.drawImage(viewport(), picture_);
  paintColorBar(painter, QRectF(viewport().width(), 8, kColorBarWidth, viewport().height() - 16), scale_,
                quantity_);
  painter.setRenderHint(QPainter::Antialiasing);
  if (isFlat()) paintFlatMap(painter);
  paintLabels(painter);
  paintFooter(painter);
  if (mouse_) paintReadOut(painter, rect(), *mouse_, readOutAt(*mouse_));
}

void CortexView::paintFlatMap(QPainter& painter) const {
  for (const CortexLayout::Link& link : layout_.links) {
    painter.setPen(QPen(theme().line, 0.7 + link.strength));
    painter.drawLine(discs_[link.source].centre, discs_[link.target].centre);
  }
  painter.setPen(theme().muted);
  for (const size_t i : orbit_.backToFront(layout_)) {
    painter.setBrush(QColor(scale_.color(values_[i])));
    painter.drawEllipse(discs_[i].centre, discs_[i].radius, discs_[i].radius);
  }
}

void CortexView::paintLabels(QPainter& painter) const {
  painter.setFont(ui::font(Type::tick));
  QColor backing = theme().panel;
  backing.setAlpha(150);
  for (size_t i = 0; i < labels_.size(); ++i) {
    if (labels_[i].isNull()) continue;
    QLineF leader(discs_[i].centre, nearestPoint(labels_[i], discs_[i].centre));
    if (leader.length() > discs_[i].radius + 5) {
      leader.setP1(leader.pointAt(0.6 * discs_[i].radius / leader.length()));
      painter.setPen(theme().text);
      painter.drawLine(leader);
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(backing);
    painter.drawRoundedRect(labels_[i], 3, 3);
    painter.setPen(theme().text);
    painter.drawText(labels_[i], Qt::AlignCenter | Qt::TextDontClip,
                     painter.fontMetrics().elidedText(layout_.nodes[i].name, Qt::ElideRight, 102));
  }
}

void CortexView::paintFooter(QPainter& painter) const {
  painter.setPen(isFlat() ? theme().warning : theme().muted);
  QString words = isFlat() ? "Flat map: the 3D view needs OpenGL 3.2." : "Drag to turn, scroll to zoom.";
  if (!layout_.has_positions) words += " Places are schematic.";
  painter.drawText(rect(), Qt::AlignLeft | Qt::AlignBottom, words);
  if (!layout_.has_positions) return;

  const QPointF origin(44, 44);
  painter.setPen(theme().muted);
  for (const auto& [axis, name] : {std::pair{QVector3D(1, 0, 0), "front"}, {QVector3D(0, 1, 0), "up"}}) {
    const QVector3D seen = orbit_.turn().map(axis);
    const QPointF direction(seen.x(), -seen.y());
    painter.drawLine(origin, origin + 16 * direction);
    const QPointF middle = origin + QPointF(32 * direction.x(), 25 * direction.y());
    painter.drawText(QRectF(middle, QSizeF()).adjusted(-20, -8, 20, 8), Qt::AlignCenter, name);
  }
}

QString CortexView::readOutAt(QPointF point) const {
  QString words;
  for (const size_t i : orbit_.backToFront(layout_)) {
    if (QLineF(point, discs_[i].centre).length() > discs_[i].radius + 1) continue;
    words = QString("%1, %2 neurons\n%3 %4")
                .arg(layout_.nodes[i].name, text(format_count(layout_.nodes[i].neurons)),
                     formatValue(values_[i]), quantity_.unit);
  }
  return words;
}

void CortexView::resizeEvent(QResizeEvent* /*event*/) {
  orbit_.fit(layout_, viewport().size());
  cameraMoved();
}

void CortexView::mousePressEvent(QMouseEvent* event) { mouse_ = event->position(); }

void CortexView::mouseMoveEvent(QMouseEvent* event) {
  if (mouse_ && !isFlat() && event->buttons().testFlag(Qt::LeftButton)) {
    const QVector2D moved(event->position() - *mouse_);
    orbit_.azimuth += kDegreesPerPixel * moved.x();
    orbit_.elevation = std::clamp(orbit_.elevation + kDegreesPerPixel * moved.y(), -90.0F, 90.0F);
    cameraMoved();
  }
  mouse_ = event->position();
  update();
}

void CortexView::mouseDoubleClickEvent(QMouseEvent* /*event*/) { resetCamera(); }

void CortexView::wheelEvent(QWheelEvent* event) {
  if (isFlat()) return;
  orbit_.half_height =
      std::clamp(orbit_.half_height * std::pow(0.999F, 1.0F * event->angleDelta().y()), 0.15F, 3.0F);
  cameraMoved();
}

void CortexView::leaveEvent(QEvent* /*event*/) {
  mouse_.reset();
  update();
}

}  // namespace spikehelm::ui

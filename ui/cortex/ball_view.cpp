#include "ui/cortex/ball_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/cortex/stage.h"
#include "ui/theme.h"

namespace spikehelm::ui {
namespace {

constexpr int kFooterHeight = 16;
constexpr size_t kMostLabels = 100;
constexpr float kDegreesPerPixel = 0.4F;
constexpr size_t kBallLayer = 1;

// The glow is translucent, so the far balls come first.
std::vector<Corner> ballQuads(const CortexLayout& layout, const std::vector<float>& levels,
                              const Orbit& orbit) {
  std::vector<Corner> corners;
  for (const size_t i : orbit.backToFront(layout)) {
    const CortexLayout::Node& node = layout.nodes[i];
    const float size = node.radius * Orbit::kDistance / orbit.half_height;
    for (const auto& [x, y] : {std::pair{-1.F, -1.F}, {1.F, -1.F}, {1.F, 1.F}, {-1.F, 1.F}}) {
      corners.push_back({node.position + QVector3D(x, y, 0), {x, y, size, levels[i]}});
    }
  }
  return corners;
}

}  // namespace

BallView::BallView(const QString& name, Style style) : style_(std::move(style)) {
  setObjectName(name);
  setAccessibleName(name);
  setMouseTracking(true);
  setCursor(Qt::OpenHandCursor);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

BallView::~BallView() = default;

void BallView::setModel(CortexLayout layout) {
  layout_ = std::move(layout);
  values_.assign(layout_.nodes.size(), NAN);
  resetCamera();
}

void BallView::setValues(std::vector<double> values, const ColorScale& scale, const Quantity& quantity) {
  values_ = std::move(values);
  values_.resize(layout_.nodes.size(), NAN);
  scale_ = scale;
  quantity_ = quantity;
  reshape();
}

std::vector<float> BallView::levels() const {
  std::vector<float> levels;
  levels.reserve(values_.size());
  for (const double value : values_) levels.push_back(static_cast<float>(scale_.level(value)));
  return levels;
}

void BallView::reshape() {
  shaped_ = false;
  rerender();
}

void BallView::rerender() {
  picture_ = {};
  update();
}

QRect BallView::viewport() const {
  return {
      QPoint(0, style_.header),
      (size() - QSize(static_cast<int>(kColorBarWidth), style_.header + kFooterHeight)).expandedTo({1, 1})};
}

void BallView::resetCamera() {
  orbit_ = isFlat() ? style_.flat_home : style_.home;
  orbit_.fit(layout_, viewport().size());
  cameraMoved();
}

void BallView::cameraMoved() {
  const QFontMetrics metrics(ui::font(Type::tick));
  std::vector<QSizeF> sizes;
  discs_.clear();
  for (const CortexLayout::Node& node : layout_.nodes) {
    discs_.push_back(orbit_.project(node, viewport()));
    if (sizes.size() < kMostLabels)
      sizes.emplace_back(std::min(metrics.horizontalAdvance(node.name), 100) + 4, 12);
  }
  labels_ = placeBesideDiscs(discs_, sizes, viewport());
  reshape();
}

void BallView::renderScene() {
  if (!stage_) stage_ = std::make_unique<Stage>(QStringList{style_.link_shader, "area"});
  const QSize pixels = viewport().size() * devicePixelRatioF();
  if (!std::exchange(shaped_, true)) {
    stage_->setQuads(kLinkLayer, linkQuads());
    stage_->setQuads(kBallLayer, ballQuads(layout_, levels(), orbit_));
    stage_->setRamp(kBallLayer, scale_.map);
    stage_->setVertexNumber(kBallLayer, "aspect", static_cast<float>(pixels.width()) / pixels.height());
  }
  setLinkUniforms(*stage_);
  picture_ = stage_->render(orbit_, pixels);
  if (!picture_.isNull()) return;
  flat_ = true;
  stage_.reset();
  unsetCursor();
  resetCamera();
}

void BallView::paintEvent(QPaintEvent* /*event*/) {
  if (!isFlat() && picture_.isNull()) renderScene();
  QPainter painter(this);
  painter.fillRect(rect(), theme().panel);
  if (!isFlat()) painter.drawImage(viewport(), picture_);
  paintColorBar(painter, QRectF(viewport().width(), 8, kColorBarWidth, viewport().bottom() - 15), scale_,
                quantity_);
  painter.setRenderHint(QPainter::Antialiasing);
  if (isFlat()) paintFlatMap(painter);
  paintLabels(painter);
  paintFooter(painter);
  paintOver(painter);
  if (const auto ball = mouse_ ? ballAt(*mouse_) : std::nullopt)
    paintReadOut(painter, rect(), *mouse_, describeBall(*ball));
}

void BallView::paintFlatMap(QPainter& painter) const {
  paintFlatLinks(painter);
  painter.setPen(theme().muted);
  for (const size_t i : orbit_.backToFront(layout_)) {
    painter.setBrush(QColor(scale_.color(values_[i])));
    painter.drawEllipse(discs_[i].centre, discs_[i].radius, discs_[i].radius);
  }
}

void BallView::paintLabels(QPainter& painter) const {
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

void BallView::paintFooter(QPainter& painter) const {
  painter.setPen(isFlat() ? theme().warning : theme().muted);
  const QString words =
      isFlat() ? "Flat map: the 3D view needs OpenGL 3.2." : "Drag to turn, scroll to zoom.";
  painter.drawText(rect(), Qt::AlignLeft | Qt::AlignBottom,
                   painter.fontMetrics().elidedText(words + ' ' + remark(), Qt::ElideRight, width()));
}

std::optional<size_t> BallView::ballAt(QPointF point) const {
  std::optional<size_t> nearest;
  for (const size_t i : orbit_.backToFront(layout_)) {
    if (QLineF(point, discs_[i].centre).length() <= discs_[i].radius + 1) nearest = i;
  }
  return nearest;
}

void BallView::resizeEvent(QResizeEvent* /*event*/) {
  orbit_.fit(layout_, viewport().size());
  cameraMoved();
}

void BallView::mousePressEvent(QMouseEvent* event) { mouse_ = event->position(); }

void BallView::mouseMoveEvent(QMouseEvent* event) {
  if (mouse_ && !isFlat() && event->buttons().testFlag(Qt::LeftButton)) {
    const QVector2D moved(event->position() - *mouse_);
    orbit_.azimuth += kDegreesPerPixel * moved.x();
    orbit_.elevation = std::clamp(orbit_.elevation + kDegreesPerPixel * moved.y(), -90.0F, 90.0F);
    cameraMoved();
  }
  mouse_ = event->position();
  update();
}

void BallView::mouseDoubleClickEvent(QMouseEvent* /*event*/) { resetCamera(); }

void BallView::wheelEvent(QWheelEvent* event) {
  if (isFlat()) return;
  orbit_.half_height =
      std::clamp(orbit_.half_height * std::pow(0.999F, 1.0F * event->angleDelta().y()), 0.15F, 3.0F);
  cameraMoved();
}

void BallView::leaveEvent(QEvent* /*event*/) {
  mouse_.reset();
  update();
}

}  // namespace spikehelm::ui

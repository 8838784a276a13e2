#include "ui/scene/ball_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/plot/theme.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {
namespace {

constexpr int kFooterHeight = 16;
constexpr size_t kMostLabels = 100;
constexpr float kDegreesPerPixel = 0.4F;

// A ball without a value is at rest, which is the middle of a scale for signed values.
double orZero(double value) { return std::isnan(value) ? 0 : value; }

}  // namespace

BallView::BallView(const QString& name, Style style, std::function<void(uint32_t)> on_click)
    : Canvas(name), style_(std::move(style)), on_click_(std::move(on_click)) {
  setCursor(Qt::OpenHandCursor);
  markAs3d(this);
  offerTable(this, [this] {
    Table table{{"Name", quantity_.title()}};
    for (size_t i = 0; i < values_.size(); ++i) table.rows.push_back({layout_.nodes[i].name, values_[i]});
    return table;
  });
}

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

void BallView::setRings(std::optional<uint32_t> selected, std::vector<uint32_t> related) {
  ringed_ = selected;
  related_ = std::move(related);
  update();
}

std::vector<float> BallView::levels() const {
  std::vector<float> levels;
  levels.reserve(values_.size());
  for (const double value : values_) levels.push_back(static_cast<float>(scale_.level(orZero(value))));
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

// The balls are listed from back to front, as their glow is translucent.
std::vector<Corner> BallView::ballQuads() const {
  const std::vector<float> level = levels();
  std::vector<Corner> corners;
  for (const size_t i : orbit_.backToFront(layout_)) {
    const CortexLayout::Node& node = layout_.nodes[i];
    const float size = node.radius * Orbit::kDistance / orbit_.half_height;
    for (const auto& [x, y] : {std::pair{-1.F, -1.F}, {1.F, -1.F}, {1.F, 1.F}, {-1.F, 1.F}}) {
      corners.push_back({node.position + QVector3D(x, y, 0), {x, y, size, level[i]}});
    }
  }
  return corners;
}

void BallView::setBallUniforms(QuadRenderer& renderer, QSize pixels) const {
  renderer.setVertexNumber(kBallLayer, "aspect", static_cast<float>(pixels.width()) / pixels.height());
  renderer.setVertexNumber(kBallLayer, "rest", static_cast<float>(scale_.level(0)));
}

void BallView::makeRenderer() {
  renderer_ = std::make_unique<QuadRenderer>(QStringList{style_.link_shader, style_.ball_shader});
}

void BallView::setShapes(const std::vector<Corner>& links, const std::vector<Corner>& balls, QSize pixels) {
  renderer_->setQuads(kLinkLayer, links);
  renderer_->setQuads(kBallLayer, balls);
  renderer_->setRamp(kBallLayer, scale_.map);
  setBallUniforms(*renderer_, pixels);
}

bool BallView::warmUp() {
  if (flat_ || warm_layers_ > kBallLayer) return false;
  if (!renderer_) {
    makeRenderer();
    return true;
  }
  // A shader is compiled when something is first drawn with it.
  const std::vector<Corner> square = {{{-1, -1, 0}}, {{1, -1, 0}}, {{1, 1, 0}}, {{-1, 1, 0}}}, nothing;
  const QSize pixels(8, 8);
  const bool links = warm_layers_++ == kLinkLayer;
  setShapes(links ? square : nothing, links ? nothing : square, pixels);
  setLinkUniforms(*renderer_);
  renderer_->render(orbit_, pixels);
  shaped_ = false;
  return true;
}

void BallView::renderScene() {
  if (!renderer_) makeRenderer();
  const QSize pixels = viewport().size() * devicePixelRatioF();
  if (!std::exchange(shaped_, true)) setShapes(linkQuads(), ballQuads(), pixels);
  setLinkUniforms(*renderer_);
  picture_ = renderer_->render(orbit_, pixels);
  if (!picture_.isNull()) return;
  flat_ = true;
  renderer_.reset();
  unsetCursor();
  resetCamera();
}

void BallView::paintEvent(QPaintEvent* event) {
  if (!isFlat() && picture_.isNull()) renderScene();
  Canvas::paintEvent(event);
}

void BallView::paint(QPainter& painter) {
  if (!isFlat()) painter.drawImage(viewport(), picture_);
  paintColorBar(painter, QRectF(viewport().width(), 8, kColorBarWidth, viewport().bottom() - 15), scale_,
                quantity_);
  painter.setRenderHint(QPainter::Antialiasing);
  if (isFlat()) {
    paintFlatLinks(painter);
    for (const size_t i : orbit_.backToFront(layout_)) paintFlatBall(painter, i);
  }
  paintRings(painter);
  paintLabels(painter);
  paintFooter(painter);
  paintOver(painter);
}

QString BallView::describeAt(QPointF point) const {
  const std::optional<size_t> ball = ballAt(point);
  return ball ? describeBall(*ball) : QString();
}

void BallView::clickAt(QPointF point) {
  if (const auto ball = ballAt(point)) on_click_(static_cast<uint32_t>(*ball));
}

void BallView::paintFlatBall(QPainter& painter, size_t ball) const {
  painter.setPen(theme().muted);
  painter.setBrush(QColor(scale_.color(orZero(values_[ball]))));
  painter.drawEllipse(discs_[ball].centre, discs_[ball].radius, discs_[ball].radius);
}

void BallView::paintRings(QPainter& painter) const {
  painter.setBrush(Qt::NoBrush);
  const auto ring = [&](uint32_t ball, const QPen& pen) {
    if (ball >= discs_.size()) return;
    painter.setPen(pen);
    painter.drawEllipse(discs_[ball].centre, discs_[ball].radius + 2, discs_[ball].radius + 2);
  };
  for (const uint32_t ball : related_) ring(ball, QPen(theme().accent, 1.5, Qt::DashLine));
  if (ringed_) ring(*ringed_, QPen(theme().accent, 2.5));
}

void BallView::paintCompass(QPainter& painter) const {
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

void BallView::paintLabels(QPainter& painter) const {
  painter.setFont(ui::font(Type::tick));
  QColor backing = theme().panel;
  backing.setAlpha(205);
  for (size_t i = 0; i < labels_.size(); ++i) {
    if (labels_[i].isNull()) continue;
    QLineF leader(discs_[i].centre, nearestPoint(labels_[i], discs_[i].centre));
    if (leader.length() > (style_.fills_disc ? discs_[i].radius + 5 : discs_[i].radius)) {
      leader.setP1(leader.pointAt((style_.fills_disc ? 0.6 : 0.45) * discs_[i].radius / leader.length()));
      painter.setPen(theme().text);
      painter.drawLine(leader);
    }
  }
  for (size_t i = 0; i < labels_.size(); ++i) {  // over the lines, which may cross other labels
    if (labels_[i].isNull()) continue;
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

void BallView::mouseMoveEvent(QMouseEvent* event) {
  if (mouse() && !isFlat() && event->buttons().testFlag(Qt::LeftButton)) {
    const QVector2D moved(event->position() - *mouse());
    orbit_.azimuth += kDegreesPerPixel * moved.x();
    orbit_.elevation = std::clamp(orbit_.elevation + kDegreesPerPixel * moved.y(), -90.0F, 90.0F);
    cameraMoved();
  }
  Canvas::mouseMoveEvent(event);
}

void BallView::mouseDoubleClickEvent(QMouseEvent* /*event*/) { resetCamera(); }

void BallView::wheelEvent(QWheelEvent* event) {
  if (isFlat()) return;
  orbit_.half_height =
      std::clamp(orbit_.half_height * std::pow(0.999F, 1.0F * event->angleDelta().y()), 0.15F, 3.0F);
  cameraMoved();
}

}  // namespace spikehelm::ui

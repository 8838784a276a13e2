#include "ui/workspaces/activity/column_view.h"

#include <QPainter>
#include <QtMath>

#include "ui/plot/theme.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui::activity {
namespace {

// A column fits its node's ball. Lengths are in the column's radii.
constexpr float kRadius = 0.58F;  // of the ball's
constexpr double kHalfHeight = 1.4, kFilled = 0.8, kMargin = 0.2;
constexpr float kGlow = 3.6F, kLeastGlowLevel = 0.5F;  // below that level, the shader gives none
constexpr size_t kMostSlabs = 20'000;                  // the shaders' depths tell no more quads apart

constexpr float kPulsesPerLength = 5;
constexpr double kPulsesPerSecond = 1.3;
constexpr qint64 kPictureMs = 60, kCoastMs = 500;

const Quantity kRate{"Firing rate", "spikes/s"};

CortexLayout columnsOf(const RunInfo& run, const LayerTable& table) {
  if (table.areas.size() == 1) return {.nodes = {{table.areas[0], run.neurons, {}, 0.6F}}};
  CortexLayout layout = layOut(run);
  for (CortexLayout::Node& node : layout.nodes) node.radius *= layout.has_positions ? 1.2F : 1.1F;
  return layout;
}

}  // namespace

ColumnView::ColumnView(std::function<void(Target)> pick)
    : BallView("Cortical columns", {"pulse", {.azimuth = -4, .elevation = 14}, {}, 0, "column", false},
               nullptr),
      pick_(std::move(pick)) {
  next_picture_.setSingleShot(true);
  connect(&next_picture_, &QTimer::timeout, this, &ColumnView::rerender);
  offerTable(this, [this] {
    Table table{{"Population", "Neurons", kRate.title()}};
    for (size_t p = 0; p < rates_.size(); ++p)
      table.rows.push_back(
          {text(run_.populations[p].name), static_cast<qulonglong>(run_.populations[p].neurons), rates_[p]});
    return table;
  });
}

void ColumnView::setRun(const RunInfo& run, LayerTable table) {
  run_ = {.areas = run.areas, .populations = run.populations};
  table_ = std::move(table);
  rates_.clear();
  slabs_.clear();
  const double pitch = 2 * kHalfHeight / (table_.layers.size() - 1 + kFilled);
  for (size_t layer = table_.layers.size(); layer-- > 0;) {
    // The first kind, usually the excitatory one, is twice as wide as each other.
    const std::vector<int>& kinds = table_.layers[layer];
    const double share = 2.0 / (kinds.size() + 1);
    for (size_t i = 0; i < kinds.size(); ++i) {
      slabs_.push_back({kinds[i],
                        {-1 + (i == 0 ? 0 : i + 1) * share, -kHalfHeight + layer * pitch,
                         (i == 0 ? 2 : 1) * share, kFilled * pitch}});
    }
  }
  setModel(columnsOf(run, table_));
}

void ColumnView::setRates(std::vector<double> by_population, const ColorScale& scale,
                          std::optional<uint32_t> selected_area) {
  rates_ = std::move(by_population);
  selected_ = selected_area;
  std::vector<double> means;
  for (size_t column = 0; column < model().nodes.size(); ++column) {
    double spikes = 0, neurons = 0;
    for (int kind = 0; kind < table_.kinds.size() && !rates_.empty(); ++kind) {
      const std::optional<uint32_t> population = table_.at(column, kind);
      if (!population) continue;
      spikes += rates_[*population] * run_.populations[*population].neurons;
      neurons += run_.populations[*population].neurons;
    }
    means.push_back(spikes / neurons);
  }
  setValues(std::move(means), scale, kRate);
}

void ColumnView::keepMoving() { since_progress_.start(); }

double ColumnView::rateAt(size_t column, size_t kind) const {
  const std::optional<uint32_t> population = table_.at(column, kind);
  return population && !rates_.empty() ? rates_[*population] : NAN;
}

float ColumnView::tilt() const {
  return isFlat() ? 0 : std::clamp(std::sin(qDegreesToRadians(orbit().elevation)), 0.15F, 0.4F);
}

QRectF ColumnView::onScreen(size_t column, const QRectF& box) const {
  const Disc& disc = discs()[column];
  const double unit = kRadius * disc.radius;
  return {disc.centre + box.topLeft() * unit, box.size() * unit};
}

std::optional<size_t> ColumnView::kindAt(size_t column, QPointF point) const {
  const QPointF at = (point - discs()[column].centre) / (kRadius * discs()[column].radius);
  const double bulge = tilt() * std::sqrt(std::max(0.0, 1 - at.x() * at.x()));
  std::optional<size_t> kind;
  for (const Slab& slab : slabs_) {
    if (slab.box.adjusted(0, -bulge, 0, bulge).contains(at)) kind = slab.kind;
  }
  return kind;
}

std::optional<Target> ColumnView::targetAt(QPointF point) const {
  const std::optional<size_t> column = ballAt(point);
  return column ? table_.targetAt(run_, *column, kindAt(*column, point)) : std::nullopt;
}

// Columns stay upright on the screen, so that their layers show from every side.
std::vector<Corner> ColumnView::ballQuads() const {
  const QMatrix4x4 back = orbit().turn().transposed();
  const QVector3D right = back.map(QVector3D(1, 0, 0)), down = back.map(QVector3D(0, -1, 0));
  const std::vector<float> level = levels();
  const bool has_layers = slabs_.size() * model().nodes.size() <= kMostSlabs;
  const std::vector<Slab> whole{{0, {-1, -kHalfHeight, 2, 2 * kHalfHeight}}};
  std::vector<Corner> corners;
  for (const size_t column : orbit().backToFront(model())) {
    const CortexLayout::Node& node = model().nodes[column];
    const auto add = [&](const QRectF& box, float size, double origin, float activity, double thickness) {
      for (const QPointF at : {box.topLeft(), box.bottomLeft(), box.bottomRight(), box.topRight()}) {
        const QVector2D place(at);
        corners.push_back(
            {node.position + (place.x() * right + place.y() * down) * (size * kRadius * node.radius),
             {place.x(), static_cast<float>(at.y() - origin), activity, static_cast<float>(thickness)}});
      }
    };
    if (model().nodes.size() > 1 && level[column] > kLeastGlowLevel)
      add({-1, -1, 2, 2}, kGlow, 0, level[column], -1);
    for (const Slab& slab : has_layers ? slabs_ : whole) {
      const double rate = has_layers ? rateAt(column, slab.kind) : value(column), above = tilt() + kMargin;
      const QRectF quad = slab.box.adjusted(slab.box.left() < -0.999 ? -kMargin : 0, -above,
                                            slab.box.right() > 0.999 ? kMargin : -0.04, above);
      add(quad, 1, slab.box.top(), std::isnan(rate) ? -1 : static_cast<float>(scale().level(rate)),
          slab.box.height());
    }
  }
  return corners;
}

void ColumnView::setBallUniforms(QuadRenderer& renderer, QSize /*pixels*/) const {
  renderer.setVertexNumber(kBallLayer, "tilt", tilt());
  renderer.setColor(kBallLayer, "rimColor", theme().muted);
}

void ColumnView::paintFlatBall(QPainter& painter, size_t ball) const {
  for (const Slab& slab : slabs_) {
    const double rate = rateAt(ball, slab.kind);
    painter.setBrush(std::isnan(rate) ? QBrush(theme().muted, Qt::BDiagPattern)
                                      : QBrush(QColor(scale().color(rate))));
    painter.setPen(QPen(theme().muted, 0));
    painter.drawRect(onScreen(ball, slab.box));
  }
}

std::vector<Corner> ColumnView::linkQuads() const {
  const QVector3D eye = orbit().eye();
  const std::vector<float> level = levels();
  std::vector<Corner> corners;
  for (const CortexLayout::Link& link : model().links) {
    const QVector3D from = model().nodes[link.source].position, to = model().nodes[link.target].position;
    const QVector3D side =
        QVector3D::crossProduct(to - from, eye - from).normalized() * orbit().half_height * 0.016F;
    const float start =
        0.618F * (corners.size() / 4.0F);  // so that the pulses of different links are out of phase
    const float end = start + kPulsesPerLength * (to - from).length();
    corners.push_back({from - side, {-1, start, link.strength, level[link.source]}});
    corners.push_back({from + side, {1, start, link.strength, level[link.source]}});
    corners.push_back({to + side, {1, end, link.strength, level[link.source]}});
    corners.push_back({to - side, {-1, end, link.strength, level[link.source]}});
  }
  return corners;
}

void ColumnView::setLinkUniforms(QuadRenderer& renderer) const {
  renderer.setVertexNumber(kLinkLayer, "travelled", static_cast<float>(travelled_));
  renderer.setColor(kLinkLayer, "threadColor", theme().muted);
  renderer.setRamp(kLinkLayer, scale().map);
}

void ColumnView::paintFlatLinks(QPainter& painter) const {
  for (const CortexLayout::Link& link : model().links) {
    const QLineF line(discs()[link.source].centre, discs()[link.target].centre);
    painter.setPen(QPen(theme().line, 0.7 + link.strength));
    painter.drawLine(line);
    if (!(value(link.source) > 0)) continue;
    painter.setPen(QPen(QColor(scale().color(value(link.source))), 2));
    for (const double turn : {-25, 25})
      painter.drawLine(QLineF::fromPolar(-7, line.angle() + turn).translated(line.pointAt(0.55)));
  }
}

void ColumnView::paintOver(QPainter& painter) const {
  paintCompass(painter);
  if (model().nodes.size() == 1 && slabs_.size() <= kMostInScope) {
    for (const Slab& slab : slabs_) {
      const double rate = rateAt(0, slab.kind);
      painter.setPen(std::isnan(rate) ? theme().text : scale().level(rate) > 0.65 ? Qt::black : Qt::white);
      const double middle = slab.box.center().x();
      const QRectF box = onScreen(0, slab.box.translated(0, tilt() * std::sqrt(1 - middle * middle)));
      painter.drawText(
          box, Qt::AlignCenter,
          painter.fontMetrics().elidedText(table_.kinds[slab.kind], Qt::ElideRight, qFloor(box.width())));
    }
  } else if (selected_ && *selected_ < discs().size()) {
    const double reach = kHalfHeight + tilt();
    painter.setPen(QPen(theme().accent, 2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(onScreen(*selected_, {-1, -reach, 2, 2 * reach}).adjusted(-3, -3, 3, 3), 5, 5);
  }
}

QString ColumnView::remark() const {
  return model().has_positions || model().nodes.size() == 1
             ? "Right-click to stimulate."
             : "Right-click to stimulate. Places are schematic.";
}

QString ColumnView::describeBall(size_t ball) const {
  const auto line = [](const QString& name, uint64_t neurons, double rate) {
    return QString("%1, %2: %3 spikes/s")
        .arg(name, formatCount(static_cast<int64_t>(neurons), "neuron"), formatValue(rate));
  };
  QString words = line(model().nodes[ball].name, model().nodes[ball].neurons, value(ball));
  const std::optional<size_t> kind = mouse() ? kindAt(ball, *mouse()) : std::nullopt;
  if (!kind) return words;
  const std::optional<uint32_t> population = table_.at(ball, *kind);
  const QString& name = table_.kinds[static_cast<int>(*kind)];
  return words + '\n' +
         (population ? line(name, run_.populations[*population].neurons, rateAt(ball, *kind))
                     : name + ": no neurons");
}

// New rates cause a repaint, which moves the pulses. The timer only fills long gaps between them.
void ColumnView::paintEvent(QPaintEvent* event) {
  const bool moving = hasPulses() && since_progress_.isValid() && !since_progress_.hasExpired(kCoastMs);
  if (moving && since_picture_.isValid())
    travelled_ =
        std::fmod(travelled_ + kPulsesPerSecond * std::min(0.2, since_picture_.elapsed() / 1000.0), 1);
  since_picture_.start();
  const bool renders = !hasPicture();
  BallView::paintEvent(event);
  if (moving && renders)
    next_picture_.start(static_cast<int>(std::max(kPictureMs, since_picture_.elapsed())));
}

void ColumnView::clickAt(QPointF point) {
  if (const std::optional<Target> target = targetAt(point)) pick_(*target);
}

}  // namespace spikehelm::ui::activity

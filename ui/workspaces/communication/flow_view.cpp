#include "ui/workspaces/communication/flow_view.h"

#include <QPainter>
#include <cmath>
#include <numbers>
#include <numeric>

#include "ui/plot/bars.h"
#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr uint32_t kMostBalls = 32;
constexpr size_t kMostArcs = 32;  // more would hide each other
constexpr int kSegments = 14;
constexpr int kKeyRoom = 15;  // pixels
constexpr float kDartsPerLength = 4.5F;
constexpr double kDartsPerSecond = 1.6;
constexpr double kDartPeriod = 987;  // a Fibonacci number, after which the shader's colours nearly repeat
constexpr qint64 kPictureMs = 40;

// 0 unless a few nodes have equally many consecutive ranks each, and no block of ranks spans two.
uint32_t ranksPerNode(const RunInfo& run) {
  if (run.nodes.size() < 2 || run.nodes.size() > kMostBalls) return 0;
  const uint32_t each = run.nodes[0].ranks;
  if (each == 0 || each % ranksPerBlock(run) != 0) return 0;
  for (uint32_t rank = 0; rank < run.ranks; ++rank) {
    if (run.node_of_rank[rank] != rank / each) return 0;
  }
  return each;
}

CortexLayout ringOf(const QStringList& names) {
  CortexLayout layout;
  const auto count = static_cast<float>(names.size());
  for (int i = 0; i < names.size(); ++i) {
    const float angle = 2 * std::numbers::pi_v<float> * (i + 0.5F) / count;
    layout.nodes.push_back(
        {names[i], 0, {std::sin(angle), 0, -std::cos(angle)}, std::min(0.13F, 1.9F / count)});
  }
  return layout;
}

}  // namespace

FlowView::FlowView(std::function<void(uint32_t)> pick)
    : BallView("Flow between ranks", {"flow", {.azimuth = 12, .elevation = 46}, {.elevation = 90}, kKeyRoom},
               [this, pick = std::move(pick)](uint32_t ball) { pick(ball * per_ball_); }) {
  next_picture_.setSingleShot(true);
  next_picture_.setTimerType(Qt::PreciseTimer);
  connect(&next_picture_, &QTimer::timeout, this, [this] {
    const double seconds = std::min(0.2, since_picture_.elapsed() / 1000.0);
    travelled_ = std::fmod(travelled_ + kDartsPerSecond * seconds, kDartPeriod);
    rerender();
  });
}

void FlowView::setRun(const RunInfo& run) {
  const uint32_t per_node = run.ranks > kMostBalls ? ranksPerNode(run) : 0;
  per_ball_ = per_node > 0 ? per_node : ranksPerGroup(run, kMostBalls);
  has_kinds_ = !run.is_program;
  arcs_.clear();
  selected_ball_.reset();
  QStringList names = rankNames(run.ranks, per_ball_);
  for (int node = 0; per_node > 0 && node < names.size(); ++node) names[node] = text(run.nodes[node].name);
  setModel(ringOf(names));
  totals_.assign(model().nodes.size(), {});
}

void FlowView::setTraffic(const RankTraffic& traffic, Measure measure, std::optional<uint32_t> selected) {
  const size_t balls = model().nodes.size();
  measure_ = measure;
  selected_ball_.reset();
  if (selected && *selected / per_ball_ < balls) selected_ball_ = *selected / per_ball_;

  totals_.assign(balls, {});
  arcs_.assign(balls * balls, {});
  const uint32_t blocks_per_ball = per_ball_ / traffic.ranks_per_block;
  for (const Flow& flow : traffic.flows) {
    const uint32_t from = flow.from / blocks_per_ball, to = flow.to / blocks_per_ball;
    totals_[from].sent += flow.volume;
    totals_[to].received += flow.volume;
    if (from == to || (selected_ball_ && selected_ball_ != from && selected_ball_ != to)) continue;
    Flow& sum = arcs_[from * balls + to].flow;
    sum = {from, to, sum.volume += flow.volume};
  }
  const auto amount = [&](const Arc& arc) { return amountOf(arc.flow.volume, measure); };
  std::erase_if(arcs_, [&](const Arc& arc) { return !(amount(arc) > 0); });
  std::ranges::stable_sort(arcs_, std::greater(), amount);
  arcs_left_out_ = arcs_.size() - std::min(arcs_.size(), kMostArcs);
  arcs_.resize(arcs_.size() - arcs_left_out_);
  for (Arc& arc : arcs_) arc.width = static_cast<float>(amount(arc) / amount(arcs_[0]));

  std::vector<double> waiting;
  for (size_t first = 0; first < traffic.waiting.size(); first += per_ball_) {
    const auto ranks = std::span(traffic.waiting)
                           .subspan(first, std::min<size_t>(per_ball_, traffic.waiting.size() - first));
    waiting.push_back(100 * std::accumulate(ranks.begin(), ranks.end(), 0.0) / ranks.size());
  }
  setValues(std::move(waiting), {ColorMap::ice, 100}, {"Waiting, measured", "%"});
}

void FlowView::setMoving(bool moving) {
  if (std::exchange(moving_, moving) != moving) update();
}

// An arc bows to its right, so that the two directions between a pair lie apart.
std::vector<QVector3D> FlowView::pathOf(const Flow& flow) const {
  const QVector3D from = model().nodes[flow.from].position, to = model().nodes[flow.to].position;
  const QVector3D up(0, 1, 0);
  const QVector3D bow = 0.2F * (to - from).length() * up + 0.07F * QVector3D::crossProduct(to - from, up);
  std::vector<QVector3D> path;
  for (int i = 0; i <= kSegments; ++i) {
    const float t = static_cast<float>(i) / kSegments;
    path.push_back(from + t * (to - from) + 4 * t * (1 - t) * bow);
  }
  return path;
}

std::vector<Corner> FlowView::linkQuads() const {
  const QVector3D eye = orbit().eye();
  const float widest = std::clamp(0.16F / std::sqrt(1.0F + arcs_.size()), 0.02F, 0.045F);
  std::vector<Corner> corners;
  for (auto arc = arcs_.rbegin(); arc != arcs_.rend(); ++arc) {
    const Volume& volume = arc->flow.volume;
    const auto spikes = static_cast<float>(volume.bytes > 0 ? 1 - volume.paddingBytes() / volume.bytes : 0);
    const auto useful = spikes > 0 ? static_cast<float>(volume.usefulBytes() / volume.bytes) : spikes;
    const std::vector<QVector3D> path = pathOf(arc->flow);
    const auto side = [&](int i) {
      const QVector3D ahead = path[std::min(i + 1, kSegments)] - path[std::max(i - 1, 0)];
      return QVector3D::crossProduct(ahead, eye - path[i]).normalized() * widest * std::max(0.2F, arc->width);
    };
    // The offset keeps the arcs from showing the same pattern of darts.
    float along = 3.37F * arc->flow.from + 7.71F * arc->flow.to;
    for (int i = 0; i < kSegments; ++i) {
      const float begin = std::exchange(along, along + kDartsPerLength * (path[i + 1] - path[i]).length());
      corners.push_back({path[i] - side(i), {-1, begin, useful, spikes}});
      corners.push_back({path[i] + side(i), {1, begin, useful, spikes}});
      corners.push_back({path[i + 1] + side(i + 1), {1, along, useful, spikes}});
      corners.push_back({path[i + 1] - side(i + 1), {-1, along, useful, spikes}});
    }
  }
  return corners;
}

void FlowView::setLinkUniforms(QuadRenderer& renderer) const {
  const std::vector<KeyEntry> kinds = kindsOfBytes();
  renderer.setVertexNumber(kLinkLayer, "travelled", static_cast<float>(travelled_));
  renderer.setColor(kLinkLayer, "usefulColor", kinds[0].color);
  renderer.setColor(kLinkLayer, "unneededColor", kinds[1].color);
  renderer.setColor(kLinkLayer, "paddingColor", kinds[2].color);
  renderer.setColor(kLinkLayer, "trackColor", theme().muted);
}

// An arrow for each arc, coloured along its length by the kinds of bytes.
void FlowView::paintFlatLinks(QPainter& painter) const {
  const double widest = std::clamp(16 / std::sqrt(1.0 + arcs_.size()), 1.5, 5.0);
  for (auto arc = arcs_.rbegin(); arc != arcs_.rend(); ++arc) {
    QPolygonF line;
    for (const QVector3D& point : pathOf(arc->flow))
      line << orbit().project({.position = point}, viewport()).centre;
    const Volume& volume = arc->flow.volume;
    QLinearGradient colors(line.first(), line.last());
    double share = 0;
    for (const BytePart& part : partsOf(volume)) {
      if (!(part.bytes > 0)) continue;
      colors.setColorAt(std::min(share + 1e-4, 1.0), QColor(part.kind.color));
      share = std::min(share + part.bytes / volume.bytes, 1.0);
      colors.setColorAt(share, QColor(part.kind.color));
    }
    const QBrush brush = share > 0 ? QBrush(colors) : QBrush(theme().muted);
    const double width = std::max(0.8, widest * arc->width);
    painter.setPen(QPen(brush, width));
    painter.drawPolyline(line);

    const QPointF middle = line[2 * kSegments / 3];
    const QVector2D ahead = QVector2D(line[2 * kSegments / 3 + 1] - middle).normalized() * (3 + width);
    const QPointF across(-ahead.y(), ahead.x());
    painter.setPen(Qt::NoPen);
    painter.setBrush(brush);
    painter.drawPolygon(QPolygonF({middle + 2 * ahead.toPointF(), middle + across, middle - across}));
  }
}

void FlowView::paintOver(QPainter& painter) const {
  if (has_kinds_) paintKey(painter, {{.key = kindsOfBytes()}, QRectF(0, kKeyHeight, width(), height())});
  if (!selected_ball_) return;
  const Disc& disc = discs()[*selected_ball_];
  painter.setPen(QPen(theme().accent, 2));
  painter.setBrush(Qt::NoBrush);
  painter.drawEllipse(disc.centre, disc.radius + 1, disc.radius + 1);
}

QString FlowView::remark() const {
  if (arcs_left_out_ > 0)
    return QString("The heaviest %1 of %2 arcs.").arg(arcs_.size()).arg(arcs_.size() + arcs_left_out_);
  return selected_ball_ ? "Click it again for all arcs." : "Click a ball for its arcs.";
}

QString FlowView::describeBall(size_t ball) const {
  const QString unit = quantityOf(measure_).unit;
  return QString("%1 %2\n%3: sends %4, receives %5 %6\nWaits %7% of the time")
      .arg(per_ball_ > 1 ? "Ranks" : "Rank", model().nodes[ball].name, quantityOf(measure_).name,
           formatValue(amountOf(totals_[ball].sent, measure_)),
           formatValue(amountOf(totals_[ball].received, measure_)), unit, formatValue(value(ball)));
}

// Each painting schedules the next, so a hidden view costs nothing. A slow renderer pauses for as long as it
// took, which leaves time for input.
void FlowView::paintEvent(QPaintEvent* event) {
  QElapsedTimer painting;
  painting.start();
  BallView::paintEvent(event);
  if (!moving_ || isFlat() || arcs_.empty() || next_picture_.isActive()) return;
  since_picture_ = painting;
  next_picture_.start(static_cast<int>(std::max(kPictureMs - painting.elapsed(), painting.elapsed())));
}

}  // namespace spikehelm::ui

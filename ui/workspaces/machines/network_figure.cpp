#include "ui/workspaces/machines/network_figure.h"

#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "ui/plot/plot.h"
#include "ui/plot/theme.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr double kKeyLine = 16, kMargin = 10, kReach = 6;
constexpr double kInkShare = 0.22;  // of the area, which the links may cover

// From the unit square to pixels.
struct Placement {
  Placement(const NetworkFigure& figure, const QRectF& bounds)
      : area(bounds.adjusted(kMargin, kMargin, -kColorBarWidth - kMargin, -kKeyLine - kMargin)) {
    if (figure.aspect == 0) return;
    const QPointF centre = area.center();
    area.setSize(QSizeF(figure.aspect, 1).scaled(area.size(), Qt::KeepAspectRatio));
    area.moveCenter(centre);
  }

  QPointF at(QPointF point) const {
    return area.topLeft() + QPointF(point.x() * area.width(), point.y() * area.height());
  }

  QRectF area;
};

double distanceToSegment(QPointF point, QPointF a, QPointF b) {
  const double squared = QPointF::dotProduct(b - a, b - a);
  const double along =
      squared > 0 ? std::clamp(QPointF::dotProduct(point - a, b - a) / squared, 0.0, 1.0) : 0;
  const QPointF gap = point - a - along * (b - a);
  return std::sqrt(QPointF::dotProduct(gap, gap));
}

// The darkest part of the map is left out, or a lightly loaded link would vanish.
// The busiest links stand out most from the panel: yellow on a dark one, and purple on a light one.
QColor loadColor(double level) {
  return colorAt(ColorMap::viridis, look() == Look::dark ? 0.25 + 0.75 * level : 0.7 * (1 - level));
}

void paintScale(QPainter& painter, const QRectF& bounds, double top) {
  const QRectF bar(bounds.right() - kColorBarWidth + 4, bounds.top() + 26, 9,
                   std::min(bounds.height() - 60, 220.0));
  QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
  for (int i = 0; i <= 12; ++i) gradient.setColorAt(i / 12.0, loadColor(i / 12.0));
  painter.fillRect(bar, gradient);
  painter.setPen(theme().muted);
  painter.drawText(QPointF(bar.left(), bar.top() - 12), "Link load");
  painter.setPen(theme().text);
  for (const double level : {0.0, 0.5, 1.0}) {
    painter.drawText(QPointF(bar.right() + 4, bar.bottom() - level * bar.height() + 4),
                     formatTraffic(level * top));
  }
}

}  // namespace

void paintLinks(QPainter& painter, const QRectF& bounds, const NetworkFigure& figure, const QColor& idle,
                const std::stop_token& stop) {
  const Placement place(figure, bounds);
  double length = 1;
  for (const auto& [load, control] : figure.curves)
    length += QLineF(place.at(figure.vertices[load.link.a]), place.at(figure.vertices[load.link.b])).length();
  const double width = std::clamp(kInkShare * place.area.width() * place.area.height() / length, 0.8, 3.0);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setBrush(Qt::NoBrush);
  for (const auto& [load, control] : figure.curves) {
    if (stop.stop_requested()) break;
    const double level = load.bytes() > 0 ? load.bytes() / figure.busiest_bytes : 0;
    painter.setPen(level > 0 ? QPen(loadColor(level), width * (0.6 + 0.4 * level))
                             : QPen(idle, std::min(width, 1.0)));
    QPainterPath path(place.at(figure.vertices[load.link.a]));
    path.quadTo(place.at(control), place.at(figure.vertices[load.link.b]));
    painter.drawPath(path);
  }
  painter.restore();
}

void paintVerticesAndKey(QPainter& painter, const QRectF& bounds, const NetworkFigure& figure) {
  const Placement place(figure, bounds);
  const double gap = figure.spacing * place.area.width();
  const bool numbered = gap >= 36 && figure.nodes <= 100;
  const double radius = numbered ? 9 : std::clamp(0.18 * gap, 2.0, 5.0);
  const bool marked = gap >= (figure.nodes <= 256 ? 5 : 12);  // or the marks would hide the links
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(font(Type::tick));
  for (uint32_t vertex = 0; marked && vertex < figure.vertices.size(); ++vertex) {
    const bool is_node = vertex < figure.nodes;
    const double half = is_node ? radius : std::min(radius + 1, 5.0);
    const QRectF box(place.at(figure.vertices[vertex]) - QPointF(half, half), QSizeF(2 * half, 2 * half));
    if (!is_node) {
      painter.fillRect(box, theme().muted);
      continue;
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().text);
    painter.drawEllipse(box);
    painter.setPen(theme().panel);
    if (numbered) painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, QString::number(vertex));
  }

  QString key = !marked ? "" : figure.vertices.size() > figure.nodes ? "● node   ■ switch.  " : "● node.  ";
  key += figure.curves.size() < figure.links
             ? QString("Only the %1 busiest links are drawn.").arg(formatValue(figure.curves.size()))
             : "A link has the colour of its busier direction, or grey if idle.";
  painter.setPen(theme().muted);
  painter.drawText(bounds, Qt::AlignBottom | Qt::AlignLeft, key);
  if (figure.busiest_bytes > 0) paintScale(painter, bounds, figure.busiest_bytes);
  painter.restore();
}

void paintNetwork(QPainter& painter, const QRectF& bounds, const NetworkFigure& figure) {
  paintLinks(painter, bounds, figure, theme().line);
  paintVerticesAndKey(painter, bounds, figure);
}

QString readOut(const NetworkFigure& figure, const QRectF& bounds, QPointF point) {
  constexpr int kPieces = 8;
  const Placement place(figure, bounds);
  const LinkLoad* nearest = nullptr;
  double least = kReach;
  for (const auto& [load, control] : figure.curves) {
    const QPointF a = place.at(figure.vertices[load.link.a]), b = place.at(figure.vertices[load.link.b]);
    QPointF from = a;
    for (int piece = 1; piece <= kPieces; ++piece) {
      const double t = 1.0 * piece / kPieces;
      const QPointF to = (1 - t) * (1 - t) * a + 2 * t * (1 - t) * place.at(control) + t * t * b;
      if (const double distance = distanceToSegment(point, from, to); distance <= least) {
        least = distance;
        nearest = &load;
      }
      from = to;
    }
  }
  if (nearest == nullptr) return {};
  return QString("%1 to %2: %3\n%2 to %1: %4")
      .arg(text(vertex_name(nearest->link.a, figure.nodes)), text(vertex_name(nearest->link.b, figure.nodes)),
           formatTraffic(nearest->forward_bytes), formatTraffic(nearest->backward_bytes));
}

}  // namespace spikehelm::ui

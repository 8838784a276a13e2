#include "ui/plot/bars.h"

#include <QPainter>

#include "ui/plot/cropping.h"
#include "ui/plot/theme.h"

namespace spikehelm::ui {
namespace {

constexpr double kReach = 3;         // of the mouse, in pixels
constexpr size_t kMostLinks = 1500;  // more would hide the bars, and show only under the mouse

// At least a pixel wide. A deep zoom would otherwise put its ends beyond what a painter can take.
QRectF boxOf(const Mapping& map, const Bar& bar) {
  const auto x = [&](double value) {
    return std::clamp(map.x(value), map.area.left() - 2 * kReach, map.area.right() + 2 * kReach);
  };
  return {QPointF(x(bar.from), map.y(bar.top)),
          QPointF(std::max(x(bar.to), x(bar.from) + 1), map.y(bar.bottom))};
}

// A link ends at the start of the later bar. If that bar began earlier, as a receive does, it ends at its
// end.
QLineF lineOf(const Mapping& map, const BarLink& link) {
  const Bar& before = map.plot.bars[link.before];
  const Bar& after = map.plot.bars[link.after];
  const double arrival = after.from >= before.to ? after.from : after.to;
  return {map.x(std::min(before.to, arrival)), map.y((before.top + before.bottom) / 2), map.x(arrival),
          map.y((after.top + after.bottom) / 2)};
}

}  // namespace

void paintBars(QPainter& painter, const Mapping& map) {
  for (const Bar& bar : map.plot.bars) {
    QRectF box = boxOf(map, bar);
    if (box.width() >= 3) box.adjust(0, 0, -1, 0);
    box &= map.area;
    if (box.isEmpty()) continue;
    const QColor color = themed(bar.color);
    painter.fillRect(box, color);
    if (box.height() >= 10 && box.width() >= 12 &&
        painter.fontMetrics().horizontalAdvance(bar.label) + 3 <= box.width()) {
      painter.setPen(qGray(color.rgb()) > 100 ? Qt::black : Qt::white);
      painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine, bar.label);
    }
  }
  if (map.plot.links.size() > kMostLinks) return;
  QColor faint = theme().text;
  faint.setAlpha(70);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(faint, 1));
  for (const BarLink& link : map.plot.links) {
    if (const auto line = cropped(lineOf(map, link), map.area)) painter.drawLine(*line);
  }
}

void paintKey(QPainter& painter, const Mapping& map) {
  double left = map.area.left();
  const double top = map.area.top() - kKeyHeight;
  painter.setPen(theme().text);
  for (const KeyEntry& entry : map.plot.key) {
    const double width = painter.fontMetrics().horizontalAdvance(entry.name);
    if (left + 12 + width > map.area.right() + map.plot.right_margin) return;
    painter.fillRect(QRectF(left, top + 3, 9, 9), themed(entry.color));
    painter.drawText(QRectF(left + 12, top, width + 2, kKeyHeight - 2), Qt::AlignVCenter, entry.name);
    left += width + 22;
  }
}

std::optional<size_t> barAt(const Mapping& map, QPointF point) {
  if (!map.area.contains(point)) return std::nullopt;
  std::optional<size_t> nearest;
  double least = kReach;
  for (size_t i = 0; i < map.plot.bars.size(); ++i) {
    const QRectF box = boxOf(map, map.plot.bars[i]);
    const double distance = std::max({box.left() - point.x(), point.x() - box.right(), 0.0});
    if (point.y() < box.top() || point.y() > box.bottom() || distance > least) continue;
    nearest = i;
    least = distance;
  }
  return nearest;
}

void paintLinkedBars(QPainter& painter, const Mapping& map, size_t bar) {
  painter.save();
  painter.setClipRect(map.area);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(theme().text, 1.6));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(boxOf(map, map.plot.bars[bar]));
  for (const BarLink& link : map.plot.links) {
    if (link.before != bar && link.after != bar) continue;
    painter.drawLine(lineOf(map, link));
    painter.drawRect(boxOf(map, map.plot.bars[link.before == bar ? link.after : link.before]));
  }
  painter.restore();
}

}  // namespace spikehelm::ui

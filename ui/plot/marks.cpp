#include "ui/plot/marks.h"

#include <QPainter>
#include <map>

#include "ui/plot/labels.h"
#include "ui/plot/theme.h"

namespace spikehelm::ui {
namespace {

constexpr double kTick = 4, kReach = 4;
constexpr double kWidestLabel = 160, kLeastLabel = 36, kPadding = 3;
constexpr qsizetype kMostRead = 3;

struct PlacedBand {
  const Mark* mark = nullptr;
  int lane = 0;  // from the data upwards
};

// A band stays in the lane of the one that it follows on, so that the values of one setting make one row.
std::vector<PlacedBand> placeBands(const Plot& plot) {
  std::vector<PlacedBand> bands;
  std::vector<const Mark*> last;  // by lane
  for (const Mark& mark : plot.marks) {
    if (!mark.until || *mark.until < plot.x.low || mark.x > plot.x.high) continue;
    const auto is_free = [&](const Mark* other) { return *other->until <= mark.x && other->x < mark.x; };
    const auto is_continued = [&](const Mark* other) {
      return is_free(other) && other->label.section(' ', 0, -2) == mark.label.section(' ', 0, -2);
    };
    auto lane = std::ranges::find_if(last, is_continued);
    if (lane == last.end()) lane = std::ranges::find_if(last, is_free);
    if (lane == last.end()) lane = last.insert(last.end(), nullptr);
    *lane = &mark;
    bands.push_back({&mark, static_cast<int>(lane - last.begin())});
  }
  return bands;
}

// At least a pixel wide, and within the data's area.
QRectF spanOf(const Mapping& map, const Mark& band) {
  const double left = std::clamp(map.x(band.x), map.area.left(), map.area.right() - 1);
  const double right = std::clamp(map.x(*band.until), left + 1, map.area.right());
  return {left, map.area.top(), right - left, map.area.height()};
}

// A band for which there is no lane is a thin line along the top of the data.
QRectF boxOf(const Mapping& map, const PlacedBand& band) {
  const QRectF span = spanOf(map, *band.mark);
  if (band.lane >= map.plot.mark_lanes) return {span.topLeft(), QSizeF(span.width(), 2)};
  return {span.left(), span.top() - 1 - (band.lane + 1) * kLaneHeight, span.width(), kLaneHeight - 1};
}

QColor tint(const Mark& band, int alpha) {
  QColor color = themed(band.color);
  color.setAlpha(alpha);
  return color;
}

void drawLabel(QPainter& painter, const QRectF& box, int alignment, const QString& words,
               Qt::TextElideMode cut) {
  painter.drawText(box, alignment | Qt::TextDontClip | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(words, cut, qCeil(box.width())));
}

// The line is dashed over the panel's colour, so that it shows on any other.
void drawDashes(QPainter& painter, double x, double top, double bottom, const QColor& color) {
  painter.setPen(theme().panel);
  painter.drawLine(QLineF(x, top, x, bottom));
  painter.setPen(QPen(color, 1, Qt::DashLine));
  painter.drawLine(QLineF(x, top, x, bottom));
}

// A label lies in its band if it fits, and otherwise in the free room beside it. Failing that, it is cut.
QRectF placeLabel(const QRectF& band, double width, const QRectF& strip, const std::vector<QRectF>& labels,
                  const std::vector<QRectF>& others) {
  QRectF inside = band;
  for (const QRectF& label : labels) {
    if (label.intersects(inside) && label.left() < inside.left() + width) inside.setLeft(label.right());
  }
  if (inside.width() >= width) return {inside.topLeft(), QSizeF(width, band.height())};
  for (const double left : {band.right(), band.left() - width, band.left()}) {
    const QRectF beside(left, band.top(), width, band.height());
    const auto meets = [&](const QRectF& other) { return other.intersects(beside.adjusted(1, 0, -1, 0)); };
    if (left >= strip.left() && beside.right() <= strip.right() && std::ranges::none_of(labels, meets) &&
        std::ranges::none_of(others, meets)) {
      return beside;
    }
  }
  return inside.width() >= kLeastLabel ? inside : QRectF();
}

// A row of trials is labelled once, and its label may cover the later ones.
void labelBands(QPainter& painter, const Mapping& map, const QRectF& strip,
                const std::vector<PlacedBand>& bands, std::vector<QRectF> taken) {
  painter.setPen(theme().text);
  std::map<int, QString> last_labels;  // by lane
  for (const PlacedBand& band : bands) {
    if (band.lane >= map.plot.mark_lanes) continue;
    const QString& label = band.mark->label;
    const QRectF box = boxOf(map, band);
    const double width = painter.fontMetrics().horizontalAdvance(label) + 2 * kPadding + 2;
    if (std::exchange(last_labels[band.lane], label) == label && box.width() < width) continue;
    std::vector<QRectF> others;
    for (const PlacedBand& other : bands) {
      if (other.lane == band.lane && other.mark->label != label) others.push_back(boxOf(map, other));
    }
    const QRectF place = placeLabel(box, width, strip, taken, others);
    if (place.isNull()) continue;
    if (!box.contains(place)) painter.fillRect(place.adjusted(kPadding, 0, 0, 0), theme().panel);
    // The end of a label has the target or the value.
    drawLabel(painter, place.adjusted(kPadding + 1, 0, -kPadding, 0), Qt::AlignVCenter, label, Qt::ElideLeft);
    taken.push_back(place);
  }
}

void paintBands(QPainter& painter, const Mapping& map, const QRectF& strip, std::vector<QRectF> flags) {
  const std::vector<PlacedBand> bands = placeBands(map.plot);
  for (const PlacedBand& band : bands) {
    const Mark& mark = *band.mark;
    const QRectF box = boxOf(map, band);
    const bool has_lane = band.lane < map.plot.mark_lanes;
    if (has_lane || map.plot.mark_lanes > 0) painter.fillRect(box, tint(mark, has_lane ? 80 : 255));
    if (mark.x < map.plot.x.low) continue;
    if (has_lane) painter.fillRect(QRectF(box.topLeft(), QSizeF(1.5, box.height())), tint(mark, 255));
    // A heatmap is not shaded, as its colours are its values.
    if (!mark.shades || map.plot.heatmap)
      drawDashes(painter, std::round(box.left()), map.area.top(), map.area.bottom(), tint(mark, 255));
  }
  std::ranges::sort(flags, {}, &QRectF::left);
  labelBands(painter, map, strip, bands, flags);
}

}  // namespace

int lanesOfBands(const Plot& plot) {
  int lanes = 0;
  for (const PlacedBand& band : placeBands(plot)) lanes = std::max(lanes, band.lane + 1);
  return lanes;
}

// Overlapping bands of one colour tint once, or many trials would make the background opaque.
void paintShades(QPainter& painter, const Mapping& map) {
  if (map.plot.heatmap) return;
  const std::vector<RasterBand>& raster = map.plot.raster;
  for (size_t row = 0; row < std::max<size_t>(raster.size(), 1); ++row) {
    std::map<QRgb, double> reached;  // by colour, the right end of what is tinted
    for (const Mark& mark : map.plot.marks) {
      if (!mark.shades || !map.shows(mark)) continue;
      QRectF span = spanOf(map, mark);
      if (!raster.empty()) {
        if (!std::ranges::binary_search(mark.populations, raster[row].population)) continue;
        span.setTop(map.y(static_cast<double>(row)));
        span.setBottom(map.y(row + 1.0));
      }
      double& right = reached[mark.color];
      if (span.right() <= right) continue;
      span.setLeft(std::max(span.left(), std::exchange(right, span.right())));
      painter.fillRect(span, tint(mark, 50));
    }
  }
}

void paintMarks(QPainter& painter, const Mapping& map, const QRectF& bounds) {
  std::vector<const Mark*> shown;
  std::vector<Flag> flags;
  for (const Mark& mark : map.plot.marks) {
    if (mark.until || !map.shows(mark)) continue;
    shown.push_back(&mark);
    const double width = painter.fontMetrics().horizontalAdvance(mark.label);
    flags.push_back({std::round(map.x(mark.x)), std::min(width, kWidestLabel) + 10});
  }
  const QRectF strip(bounds.left(), bounds.top(), map.area.right() + 1 - bounds.left(),
                     map.plot.mark_lanes * kLaneHeight);
  // Flags keep to the lanes above the bands, if there are any.
  const int below = lanesOfBands(map.plot) < map.plot.mark_lanes ? lanesOfBands(map.plot) : 0;
  const std::vector<QRectF> places =
      placeFlags(flags, strip.adjusted(0, 0, 0, -below * kLaneHeight), map.plot.mark_lanes - below);
  paintBands(painter, map, strip, places);
  const auto color = [&](size_t i) { return shown[i]->is_problem ? theme().problem : theme().text; };
  for (size_t i = 0; i < shown.size(); ++i) {
    const double top = places[i].isNull() ? map.area.top() - kTick : places[i].top();
    drawDashes(painter, flags[i].x, top, map.area.bottom(), color(i));
  }
  for (size_t i = 0; i < shown.size(); ++i) {
    if (places[i].isNull()) continue;
    painter.fillRect(places[i], color(i));
    painter.setPen(theme().window);
    drawLabel(painter, places[i].adjusted(kPadding, 0, -kPadding, 0), Qt::AlignCenter, shown[i]->label,
              Qt::ElideRight);
  }
}

QStringList readMarks(const Mapping& map, QPointF point) {
  QStringList details;
  for (const PlacedBand& band : placeBands(map.plot)) {
    if (boxOf(map, band).contains(point)) details << band.mark->detail;
  }
  if (!details.isEmpty()) return details.mid(0, kMostRead);
  const std::vector<Mark>& marks = map.plot.marks;
  for (auto mark = marks.rbegin(); mark != marks.rend() && details.size() < kMostRead; ++mark) {
    if (map.shows(*mark) && std::abs(map.x(mark->x) - point.x()) <= kReach) details << mark->detail;
  }
  return details;
}

}  // namespace spikehelm::ui

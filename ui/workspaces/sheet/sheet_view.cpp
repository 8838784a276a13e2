#include "ui/workspaces/sheet/sheet_view.h"

#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <numbers>

#include "ui/plot/cropping.h"
#include "ui/plot/theme.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui::sheet {
namespace {

constexpr double kNameHeight = 16, kCrossArm = 6;
constexpr double kMostOblong = 6;  // a thinner sheet is stretched
constexpr int kRingCorners = 96;

// These lie on the colours of the rates, which are the same in both themes.
constexpr QColor kStimulusColor(110, 225, 255), kSpotColor(255, 255, 255), kRimColor(0, 0, 0);

}  // namespace

SheetView::SheetView() : Canvas("Sheet") {
  setFocusPolicy(Qt::StrongFocus);
  setCursor(Qt::CrossCursor);
  setAccessibleDescription("The arrow keys move the spot, and Enter stimulates it.");
  offerTable(this, [this] { return tableOf(map_); });
}

void SheetView::setSheet(const SheetInfo& info, Plot map, Overlay overlay) {
  info_ = info;
  map_ = std::move(map);
  overlay_ = std::move(overlay);
  update();
}

QRectF SheetView::plotBounds() const {
  const QRectF room = bounds().adjusted(0, kNameHeight, 0, 0);
  const QSizeF most = dataArea(map_, room).size();
  if (most.isEmpty() || !(info_.width > 0 && info_.height > 0)) return room;
  const QSizeF shape(std::clamp(info_.width / info_.height, 1 / kMostOblong, kMostOblong), 1);
  const QSizeF spare = (most - shape.scaled(most, Qt::KeepAspectRatio)) / 2;
  return room.adjusted(spare.width(), spare.height(), -spare.width(), -spare.height());
}

// To about a thousandth of the sheet, so that commands have short numbers.
QPointF SheetView::rounded(QPointF place) const {
  const auto within = [](double value, double low, double size) {
    const double scale = std::pow(10, 3 - std::round(std::log10(size)));
    return std::clamp(std::round(value * scale) / scale + 0.0, low, low + size);
  };
  return {within(place.x(), info_.left, info_.width), within(place.y(), info_.bottom, info_.height)};
}

std::optional<QPointF> SheetView::placeAt(QPointF point) const {
  const Mapping map = mapping();
  if (!map_.heatmap || !map_.note.isEmpty() || !map.area.contains(point)) return std::nullopt;
  return rounded({map.xValue(point.x()),
                  info_.bottom + (map.area.bottom() - point.y()) / map.area.height() * info_.height});
}

// On a sheet that wraps, what leaves at one edge comes in at the other.
void SheetView::paintRing(QPainter& painter, QPointF centre, double radius, const QPen& pen) const {
  const Mapping map = mapping();
  QPolygonF ring;
  for (int corner = 0; corner <= kRingCorners; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / kRingCorners;
    ring << QPointF(map.x(centre.x() + radius * std::cos(angle)),
                    map.y(centre.y() + radius * std::sin(angle)));
  }
  const int copies = info_.wraps ? 1 : 0;
  for (const QPen& each : {QPen(kRimColor, pen.widthF() + 2), pen}) {
    painter.setPen(each);
    for (int across = -copies; across <= copies; ++across) {
      for (int up = -copies; up <= copies; ++up) {
        const QPolygonF copy = ring.translated(across * map.area.width(), up * map.area.height());
        QPolygonF piece;
        for (qsizetype i = 1; i < copy.size(); ++i) {
          const std::optional<QLineF> inside = cropped({copy[i - 1], copy[i]}, map.area);
          if (inside && piece.isEmpty()) piece << inside->p1();
          if (inside) piece << inside->p2();
          const bool ends = i + 1 == copy.size() || !map.area.contains(copy[i]);
          if (ends && !piece.isEmpty()) painter.drawPolyline(std::exchange(piece, {}));
        }
      }
    }
  }
}

void SheetView::paintStimulus(QPainter& painter, const MarkedStimulus& stimulus) const {
  const Mapping map = mapping();
  const QPen pen(kStimulusColor, stimulus.has_ended ? 1.2 : 2.5,
                 stimulus.has_ended ? Qt::DotLine : Qt::SolidLine);
  QRectF label = painter.boundingRect(map.area, 0, stimulus.label).adjusted(0, 0, 8, 2);
  if (stimulus.radius > 0) {
    paintRing(painter, stimulus.centre, stimulus.radius, pen);
    label.moveCenter(
        {map.x(stimulus.centre.x()), map.y(stimulus.centre.y() + stimulus.radius) - label.height() / 2 - 2});
    label.moveLeft(std::max(map.area.left(), std::min(label.left(), map.area.right() - label.width())));
    label.moveTop(std::max(map.area.top(), std::min(label.top(), map.area.bottom() - label.height())));
  } else {
    painter.setPen(pen);
    painter.drawRect(map.area.adjusted(1, 1, -1, -1));
  }
  if (stimulus.has_ended) return;
  painter.fillRect(label, kStimulusColor);
  painter.setPen(kRimColor);
  painter.drawText(label, Qt::AlignCenter, stimulus.label);
}

void SheetView::paintSpot(QPainter& painter, QPointF spot) const {
  const Mapping map = mapping();
  const QPointF at(map.x(spot.x()), map.y(spot.y()));
  for (const QPen& pen : {QPen(kRimColor, 3.5), QPen(kSpotColor, 1.5)}) {
    painter.setPen(pen);
    for (const QPointF arm : {QPointF(kCrossArm, 0), QPointF(0, kCrossArm)})
      painter.drawLine(at - arm, at + arm);
  }
}

void SheetView::paint(QPainter& painter) {
  paintPlot(painter, plotBounds(), map_);
  const QRectF area = mapping().area;
  if (!map_.heatmap || !map_.note.isEmpty() || area.isEmpty()) return;
  painter.save();
  painter.setFont(ui::font(Type::body, true));
  painter.setPen(hasFocus() ? theme().accent : theme().text);
  const QRectF above(area.left(), plotBounds().top() - kNameHeight, area.width() + kColorBarWidth,
                     kNameHeight + 4);
  painter.drawText(above, Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(overlay_.name, Qt::ElideRight, qFloor(above.width())));
  painter.setFont(ui::font(Type::tick));
  painter.setRenderHint(QPainter::Antialiasing);
  for (const MarkedStimulus& stimulus : overlay_.stimuli) paintStimulus(painter, stimulus);
  if (overlay_.spot) paintSpot(painter, *overlay_.spot);
  std::optional<QPointF> aim = mouse() ? placeAt(*mouse()) : std::nullopt;
  if (!aim && hasFocus()) aim = overlay_.spot;
  if (aim && overlay_.radius > 0)
    paintRing(painter, *aim, overlay_.radius, QPen(kSpotColor, 1.2, Qt::DashLine));
  painter.restore();
}

QString SheetView::describeAt(QPointF point) const { return readOut(map_, plotBounds(), point); }

void SheetView::clickAt(QPointF point) {
  if (const std::optional<QPointF> place = placeAt(point))
    on_spot(*place, !QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier));
}

void SheetView::keyPressEvent(QKeyEvent* event) {
  if (!map_.heatmap) return Canvas::keyPressEvent(event);
  const int key = event->key();
  const QPointF from =
      overlay_.spot.value_or(QPointF(info_.left + info_.width / 2, info_.bottom + info_.height / 2));
  if (key == Qt::Key_Return || key == Qt::Key_Enter) return on_spot(from, !event->isAutoRepeat());
  const int across = (key == Qt::Key_Right ? 1 : 0) - (key == Qt::Key_Left ? 1 : 0);
  const int up = (key == Qt::Key_Up ? 1 : 0) - (key == Qt::Key_Down ? 1 : 0);
  if (across == 0 && up == 0) return Canvas::keyPressEvent(event);
  const auto moved = [&](double value, int by, double low, double size, uint32_t cells) {
    const double offset = value - low + by * size / cells;
    return low + (info_.wraps ? offset - size * std::floor(offset / size) : offset);
  };
  // The next key may come before the next refresh.
  overlay_.spot = rounded({moved(from.x(), across, info_.left, info_.width, info_.columns),
                           moved(from.y(), up, info_.bottom, info_.height, info_.rows)});
  on_spot(*overlay_.spot, false);
}

}  // namespace spikehelm::ui::sheet

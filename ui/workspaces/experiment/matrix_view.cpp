#include "ui/workspaces/experiment/matrix_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/plot/cropping.h"
#include "ui/plot/plot.h"
#include "ui/plot/theme.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"
#include "ui/workspaces/experiment/value_slider.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kLine = 14, kLeastLine = 11, kWidestName = 64, kGap = 4, kDot = 8;
constexpr double kLeastDrag = 4, kPixelsPerStep = 4;
constexpr double kLeastRuledCell = 9;
constexpr double kBarWidth = kColorBarWidth + 6;  // its numbers have signs

double widestOf(const QStringList& names) {
  const QFontMetricsF metrics(font(Type::tick, true));
  double widest = 0;
  for (const QString& name : names) widest = std::max(widest, metrics.horizontalAdvance(name));
  return std::min(std::ceil(widest) + 1, kWidestName);
}

ColorScale scaleUpTo(double top) {
  return {.map = ColorMap::opposed, .top = top, .square_root = true, .bottom = -top};
}

QString describeFactor(const Value& factor) {
  return factor.varies ? "×…" : "×" + QString::number(factor.mean, 'g', 3);
}

// The places on a side whose groups lie within another.
std::vector<bool> within(const MatrixSide& side, const Groups& groups, size_t group) {
  std::vector<bool> inside;
  inside.reserve(side.groups.size());
  for (const size_t each : side.groups)
    inside.push_back(std::ranges::includes(groups.list[group].populations, groups.list[each].populations));
  return inside;
}

}  // namespace

MatrixView::MatrixView(const Groups& groups) : Canvas("Connectivity"), groups_(groups) {
  setMinimumHeight(120);
  offerTable(this, [this] { return matrix_.table(); });
}

void MatrixView::setMatrix(Connectivity matrix) {
  matrix_ = std::move(matrix);
  double peak = 0;
  for (const Connection& cell : matrix_.cells)
    peak = std::max({peak, std::abs(cell.in_model), std::abs(cell.strength)});
  top_ = steadyTop(0, peak);
  row_names_ = widestOf(matrix_.targets.names);
  column_names_ = widestOf(matrix_.sources.names);
  update();
}

void MatrixView::setSelection(Selection selection) {
  selection_ = selection;
  update();
}

// The columns' names are turned upright if they do not fit side by side.
QRectF MatrixView::cellsArea() const {
  QRectF area =
      bounds().adjusted(kLine + std::max(row_names_, 16.0) + kGap + kDot, 0, -kBarWidth, -kLine / 2);
  const bool upright = area.width() < (column_names_ + 2) * static_cast<double>(matrix_.sources.names.size());
  area.setTop(kLine + (upright ? std::max(column_names_, kLine) : kLine) + kGap);
  return area;
}

QRectF MatrixView::boxAt(int row, int column) const {
  const QRectF area = cellsArea();
  const double width = area.width() / static_cast<double>(matrix_.sources.names.size());
  const double height = area.height() / static_cast<double>(matrix_.targets.names.size());
  return {column < 0 ? kLine : area.left() + column * width, row < 0 ? kLine : area.top() + row * height,
          column < 0 ? area.left() - kLine : width, row < 0 ? area.top() - kLine : height};
}

std::optional<MatrixView::Place> MatrixView::placeAt(QPointF point) const {
  const QRectF area = cellsArea();
  if (matrix_.cells.empty() || !area.isValid() || point.x() >= area.right() || point.y() >= area.bottom())
    return std::nullopt;
  const QRectF first = boxAt(0, 0);
  return Place{std::max(-1, qFloor((point.y() - area.top()) / first.height())),
               std::max(-1, qFloor((point.x() - area.left()) / first.width()))};
}

Selection MatrixView::selectionAt(Place place) const {
  return {place.column < 0 ? matrix_.sources.whole : matrix_.sources.groups[place.column],
          place.row < 0 ? matrix_.targets.whole : matrix_.targets.groups[place.row]};
}

void MatrixView::paint(QPainter& painter) {
  const QRectF area = cellsArea();
  if (std::ranges::none_of(matrix_.cells, [](const Connection& cell) { return cell.in_model != 0; })) {
    const bool has_synapses = std::ranges::any_of(matrix_.cells, &Connection::synapses);
    return paintPlot(
        painter, bounds(),
        {.note = has_synapses ? "The run does not give these weights." : "No synapses are known here."});
  }
  if (!area.isValid()) return;
  painter.setFont(ui::font(Type::tick));
  paintCells(painter);
  paintNames(painter);
  paintSelection(painter);
  QStringList units;
  for (qsizetype row = 0; row < matrix_.units.size(); ++row) {
    for (qsizetype column = 0; column < matrix_.sources.names.size(); ++column) {
      if (matrix_.at(row, column).synapses > 0) units << matrix_.units[row];
    }
  }
  units.removeDuplicates();
  paintColorBar(painter, {area.topRight(), QSizeF(kBarWidth, area.height())}, scaleUpTo(top_),
                {"Summed weight", units.join(" or ")});
}

void MatrixView::paintCells(QPainter& painter) const {
  const auto rows = static_cast<int>(matrix_.targets.names.size());
  const auto columns = static_cast<int>(matrix_.sources.names.size());
  const ColorScale scale = scaleUpTo(top_);
  QImage colors(columns, rows, QImage::Format_RGB32);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Connection& cell = matrix_.at(row, column);
      colors.setPixel(column, row, cell.factor.members > 0 ? scale.color(cell.strength) : theme().well.rgb());
    }
  }
  drawCroppedCells(painter, colors, cellsArea(), cellsArea());
  const QRectF first = boxAt(0, 0);
  const double side = std::min(first.width(), first.height());
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Connection& cell = matrix_.at(row, column);
      if (side < kLeastRuledCell && !cell.factor.edited) continue;
      const QRectF box = first.translated(column * first.width(), row * first.height());
      painter.setPen(theme().panel);
      painter.setBrush(cell.factor.members == 0 ? QBrush(theme().line, Qt::BDiagPattern) : QBrush());
      if (side >= kLeastRuledCell) painter.drawRect(box);
      if (cell.factor.members == 0) continue;
      const QColor ink = qGray(colors.pixel(column, row)) > 120 ? Qt::black : Qt::white;
      QStringList lines;
      if (box.height() >= (cell.factor.edited ? 2 : 1) * kLine && box.width() >= 50)
        lines << formatValue(cell.strength);
      if (cell.factor.edited && box.height() >= kLine && box.width() >= 34)
        lines << describeFactor(cell.factor);
      painter.setPen(ink);
      painter.drawText(box, Qt::AlignCenter, lines.join('\n'));
      if (!cell.factor.edited) continue;
      const double corner = std::clamp(0.5 * side, 3.0, 10.0);
      painter.setPen(Qt::NoPen);
      painter.setBrush(ink);
      painter.drawPolygon(QPolygonF(
          {box.topRight(), box.topRight() - QPointF(corner, 0), box.topRight() + QPointF(0, corner)}));
    }
  }
}

// Where the cells are too small for every name, the names come at intervals.
void MatrixView::paintNames(QPainter& painter) const {
  const QRectF area = cellsArea(), first = boxAt(0, 0);
  const auto draw = [&](const QRectF& box, int alignment, const QString& words, bool upright) {
    painter.save();
    painter.translate(box.center());
    if (upright) painter.rotate(-90);
    const QSizeF size = upright ? box.size().transposed() : box.size();
    painter.drawText(QRectF(QPointF(-size.width(), -size.height()) / 2, size),
                     alignment | Qt::AlignVCenter | Qt::TextDontClip | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(words, Qt::ElideRight, qCeil(size.width())));
    painter.restore();
  };
  painter.setPen(theme().muted);
  draw({area.left(), 0, area.width(), kLine}, Qt::AlignHCenter, "From", false);
  draw({0, area.top(), kLine, area.height()}, Qt::AlignHCenter, "To", true);
  draw({kLine, area.top() - kGap - kLine, area.left() - kLine - kGap, kLine}, Qt::AlignRight, "All", false);
  painter.setPen(theme().text);
  const bool upright = first.width() < column_names_ + 2;
  for (int column = 0; column < matrix_.sources.names.size(); column += qCeil(kLeastLine / first.width())) {
    draw(boxAt(-1, column).adjusted(0, 0, 0, -kGap), upright ? Qt::AlignLeft : Qt::AlignHCenter,
         matrix_.sources.names[column], upright);
  }
  const int stride = qCeil(kLeastLine / first.height());
  for (int row = 0; row < matrix_.targets.names.size(); ++row) {
    const QRectF box = boxAt(row, -1);
    const bool edited = matrix_.edited_rows[row];
    painter.setPen(edited ? theme().accent : theme().text);
    if (edited) draw(box, Qt::AlignLeft, "●", false);
    if (row % stride == 0)
      draw(box.adjusted(kDot, 0, -kGap, 0), Qt::AlignRight, matrix_.targets.names[row], false);
  }
}

// Neighbouring cells share one outline.
void MatrixView::paintSelection(QPainter& painter) const {
  const auto runsOf = [](const std::vector<bool>& inside) {
    std::vector<std::pair<int, int>> runs;
    for (int i = 0; i < std::ssize(inside); ++i) {
      if (inside[i] && (i == 0 || !inside[i - 1])) runs.emplace_back(i, i);
      if (inside[i]) runs.back().second = i;
    }
    return runs;
  };
  const auto columns = runsOf(within(matrix_.sources, groups_, selection_.source));
  painter.setBrush(Qt::NoBrush);
  for (const auto& [top, bottom] : runsOf(within(matrix_.targets, groups_, selection_.target))) {
    for (const auto& [left, right] : columns) {
      for (const QPen& pen : {QPen(theme().window, 4), QPen(theme().warning, 2)}) {
        painter.setPen(pen);
        painter.drawRect(boxAt(top, left) | boxAt(bottom, right));
      }
    }
  }
}

QString MatrixView::describeAt(QPointF point) const {
  const auto describe = [&](Selection each) {
    return groups_.list[each.source].label + " → " + groups_.list[each.target].label;
  };
  if (isDragging()) return describe(selection_) + " ×" + QString::number(*drag_->factor);
  const std::optional<Place> place = placeAt(point);
  if (!place) return {};
  QString words = describe(selectionAt(*place));
  if (place->row < 0 || place->column < 0) return words;
  const Connection& cell = matrix_.at(place->row, place->column);
  if (cell.factor.members == 0) return words + "\nNo synapses";
  const QString unit = ' ' + matrix_.units[place->row];
  words += '\n' + formatCount(static_cast<int64_t>(cell.synapses), "synapse") + '\n' +
           formatValue(cell.strength) + unit + " for each neuron";
  if (cell.learns) words += ", before learning";
  if (cell.factor.edited) words += "\nEdited from " + formatValue(cell.in_model) + unit;
  return words;
}

void MatrixView::mousePressEvent(QMouseEvent* event) {
  Canvas::mousePressEvent(event);
  const std::optional<Place> place = placeAt(event->position());
  if (!place || event->button() != Qt::LeftButton) return;
  on_select(selectionAt(*place));
  if (const std::optional<double> factor = draggable_factor()) drag_ = Drag{event->position().y(), *factor};
}

void MatrixView::mouseMoveEvent(QMouseEvent* event) {
  Canvas::mouseMoveEvent(event);
  if (!drag_) return setCursor(placeAt(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
  const double rise = drag_->from_y - event->position().y();
  if (!drag_->factor && std::abs(rise) <= kLeastDrag) return;
  setCursor(Qt::SizeVerCursor);
  const double factor =
      kFactorRange.nearest(std::max(0.0, drag_->from_factor + rise / kPixelsPerStep * kFactorRange.step));
  if (std::exchange(drag_->factor, factor) != factor) on_drag(factor, true);
}

void MatrixView::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  if (drag && drag->factor) on_drag(*drag->factor, false);
  update();
}

}  // namespace spikehelm::ui::experiment

#include "ui/workspaces/memory/rank_bars.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/plot/plot.h"
#include "ui/plot/theme.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"
#include "ui/workspaces/memory/kinds.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastColumn = 4, kWidestBar = 110, kLine = 14;
constexpr double kHeadroom = 1.12;  // for the figure above the tallest bar

Table tableOf(const std::vector<RankBar>& bars) {
  Table table{{"Rank"}};
  for (const MemoryKind& kind : kMemoryKinds) table.columns << QString(kind.name) + " (bytes)";
  table.columns << "Resident (bytes)";
  for (const RankBar& bar : bars) {
    QVariantList row{qulonglong{table.rows.size()}};
    for (const MemoryKind& kind : kMemoryKinds) row << qulonglong{bar.bytes.*kind.bytes};
    table.rows.push_back(row << (bar.resident > 0 ? QVariant(qulonglong{bar.resident}) : QVariant()));
  }
  return table;
}

}  // namespace

RankBars::RankBars(const QString& name, std::function<void(uint32_t)> on_click)
    : on_click_(std::move(on_click)) {
  setObjectName(name);
  setAccessibleName(name);
  setMouseTracking(true);
  setCursor(Qt::PointingHandCursor);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  offerTable(this, [this] { return tableOf(bars_); });
}

void RankBars::setBars(const QString& title, std::vector<RankBar> bars, std::optional<uint32_t> selected) {
  title_ = title;
  bars_ = std::move(bars);
  selected_ = selected;
  double peak = 1;
  for (const RankBar& bar : bars_) peak = std::max(peak, kHeadroom * bar.height());
  // The scale is slow to shrink, so that memory that is freed shows as shorter bars.
  if (peak > top_ || peak < top_ / 8) top_ = 1.05 * peak;
  update();
}

QRectF RankBars::area() const { return QRectF(rect()).adjusted(62, 26, -14, -2 * kLine - 4); }

uint32_t RankBars::ranksPerColumn() const {
  const double least = kLeastColumn * bars_.size() / std::max(area().width(), kLeastColumn);
  return static_cast<uint32_t>(niceAbove(std::max(1.0, least)));
}

uint32_t RankBars::columns() const { return (bars_.size() + ranksPerColumn() - 1) / ranksPerColumn(); }

QRectF RankBars::cell(uint32_t column) const {
  const double width = area().width() / columns();
  return {area().left() + column * width, area().top(), width, area().height()};
}

uint32_t RankBars::fullestIn(uint32_t column) const {
  const auto first = bars_.begin() + column * ranksPerColumn();
  const auto last = first + std::min<ptrdiff_t>(ranksPerColumn(), bars_.end() - first);
  return std::ranges::max_element(first, last, {}, &RankBar::height) - bars_.begin();
}

std::optional<uint32_t> RankBars::rankAt(QPointF point) const {
  if (bars_.empty() || !area().isValid() || !area().contains(point)) return std::nullopt;
  return fullestIn(std::min<uint32_t>((point.x() - area().left()) / cell(0).width(), columns() - 1));
}

void RankBars::paintEvent(QPaintEvent* /*event*/) {
  if (bars_.empty() || !area().isValid()) return;
  QPainter painter(this);
  painter.setFont(ui::font(Type::body, true));
  painter.setPen(theme().text);
  painter.drawText(QRectF(area().left(), 0, area().width(), area().top()), Qt::AlignVCenter, title_);
  painter.setFont(ui::font(Type::tick));
  painter.fillRect(area(), theme().well);
  if (selected_ && *selected_ < bars_.size()) {
    const QRectF chosen = cell(*selected_ / ranksPerColumn());
    painter.fillRect(chosen, theme().control);
    painter.fillRect(QRectF(chosen.topLeft(), QSizeF(chosen.width(), 3)), theme().accent);
  }
  paintAxes(painter);
  for (uint32_t column = 0; column < columns(); ++column) paintColumn(painter, column);
  if (!mouse_) return;
  if (const auto rank = rankAt(*mouse_)) paintReadOut(painter, rect(), *mouse_, describe(*rank));
}

void RankBars::paintAxes(QPainter& painter) const {
  const QRectF box = area();
  constexpr std::array kUnits = {" B", " KiB", " MiB", " GiB", " TiB"};
  const int power = std::clamp(static_cast<int>(std::log2(top_ / 2) / 10), 0, int{kUnits.size()} - 1);
  const double unit = std::exp2(10 * power);
  for (const double value : niceTicks(0, top_ / unit, std::clamp(qFloor(box.height() / 24), 3, 9))) {
    const double y = box.bottom() - value * unit / top_ * box.height();
    painter.setPen(theme().control);
    painter.drawLine(QLineF(box.left() - 3, y, box.right(), y));
    painter.setPen(theme().text);
    painter.drawText(QRectF(0, y - kLine / 2, box.left() - 5, kLine), Qt::AlignRight | Qt::AlignVCenter,
                     formatValue(value) + kUnits[power]);
  }

  const double room = painter.fontMetrics().horizontalAdvance(QString::number(bars_.size())) + 12;
  const auto stride = static_cast<uint32_t>(niceAbove(std::max(1.0, room / cell(0).width())));
  for (uint32_t column = 0; column < columns(); column += stride) {
    painter.drawText(QRectF(cell(column).center().x() - 40, box.bottom() + 3, 80, kLine), Qt::AlignCenter,
                     QString::number(column * ranksPerColumn()));
  }
  painter.setPen(theme().muted);
  painter.drawText(
      QRectF(box.left(), box.bottom() + 3 + kLine, box.width(), kLine), Qt::AlignCenter,
      ranksPerColumn() == 1 ? "Rank" : QString("Rank (each bar is the fullest of %1)").arg(ranksPerColumn()));
}

void RankBars::paintColumn(QPainter& painter, uint32_t column) const {
  const RankBar& bar = bars_[fullestIn(column)];
  const QRectF room = cell(column);
  const double width = std::min(room.width() < 10 ? room.width() : 0.76 * room.width(), kWidestBar);
  const auto slice = [&](uint64_t from, uint64_t to) {
    const auto y = [&](uint64_t bytes) { return std::round(room.bottom() - bytes / top_ * room.height()); };
    return QRectF(QPointF(std::round(room.center().x() - width / 2), y(to)),
                  QPointF(std::round(room.center().x() + width / 2), y(from)));
  };
  painter.fillRect(slice(0, bar.resident), theme().line);
  uint64_t below = 0;
  for (const MemoryKind& kind : kMemoryKinds) {
    painter.fillRect(slice(below, below + bar.bytes.*kind.bytes), QColor(kind.color));
    below += bar.bytes.*kind.bytes;
  }
  // Pages that were never touched are not resident, so this line may cross the stack.
  if (bar.resident > 0)
    painter.fillRect(slice(bar.resident, bar.resident).adjusted(0, -1, 0, 1), theme().text);

  if (room.width() < painter.fontMetrics().horizontalAdvance("00.0 MiB") + 6) return;
  painter.setPen(theme().text);
  painter.drawText(QRectF(room.left(), slice(0, bar.height()).top() - kLine - 2, room.width(), kLine),
                   Qt::AlignCenter, formatBytes(bar.height()));
}

QString RankBars::describe(uint32_t rank) const {
  const RankBar& bar = bars_[rank];
  QString words = QString("Rank %1").arg(rank);
  for (const MemoryKind& kind : kMemoryKinds) {
    words += QString("\n%1 %2").arg(kind.name, formatBytes(bar.bytes.*kind.bytes));
  }
  return bar.resident > 0 ? words + "\nResident " + formatBytes(bar.resident) : words;
}

void RankBars::mouseMoveEvent(QMouseEvent* event) {
  mouse_ = event->position();
  update();
}

void RankBars::mousePressEvent(QMouseEvent* event) {
  if (const auto rank = rankAt(event->position())) on_click_(*rank);
}

void RankBars::leaveEvent(QEvent* /*event*/) {
  mouse_.reset();
  update();
}

}  // namespace spikehelm::ui

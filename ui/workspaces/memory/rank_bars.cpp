#include "ui/workspaces/memory/rank_bars.h"

#include <QPainter>
#include <cmath>

#include "ui/plot/theme.h"
#include "ui/store/memory_wording.h"
#include "ui/store/wording.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastColumn = 4, kWidestBar = 110, kLine = 14;
constexpr double kHeadroom = 1.12;  // for the figure above the tallest bar

const Plot kMargins{.mark_lanes = 1, .left_margin = 54, .right_margin = 14};  // the lane holds the title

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
    : Canvas(name), on_click_(std::move(on_click)) {
  setCursor(Qt::PointingHandCursor);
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

QRectF RankBars::area() const { return dataArea(kMargins, bounds()); }

Plot RankBars::axes() const {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
  const int power = std::clamp(static_cast<int>(std::log2(top_ / 2) / 10), 0, int{kUnits.size()} - 1);
  const uint32_t per_column = ranksPerColumn();
  QStringList names;
  for (uint32_t column = 0; column < columns(); ++column) names << QString::number(column * per_column);
  Plot plot = kMargins;
  plot.x = Axis::of(
      per_column == 1 ? "Rank" : QString("Rank (each bar is the fullest of %1)").arg(per_column), names);
  plot.y = {{"Memory", kUnits[power]}, 0, top_ / std::exp2(10 * power)};
  if (selected_ && *selected_ < bars_.size()) {
    const uint32_t column = *selected_ / per_column;
    plot.bars = {{1.0 * column, column + 1.0, plot.y.high, 0, theme().control.rgb()},
                 {1.0 * column, column + 1.0, plot.y.high, 0.98 * plot.y.high, theme().accent.rgb()}};
  }
  return plot;
}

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

void RankBars::paint(QPainter& painter) {
  if (bars_.empty() || !area().isValid()) return;
  painter.setFont(ui::font(Type::body, true));
  painter.setPen(theme().text);
  painter.drawText(QRectF(area().left(), 0, area().width(), area().top()), Qt::AlignVCenter, title_);
  paintPlot(painter, bounds(), axes());
  painter.setFont(ui::font(Type::tick));
  for (uint32_t column = 0; column < columns(); ++column) paintColumn(painter, column);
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

void RankBars::clickAt(QPointF point) {
  if (const auto rank = rankAt(point)) on_click_(*rank);
}

QString RankBars::describeAt(QPointF point) const {
  const std::optional<uint32_t> rank = rankAt(point);
  if (!rank) return {};
  const RankBar& bar = bars_[*rank];
  QString words = QString("Rank %1").arg(*rank);
  for (const MemoryKind& kind : kMemoryKinds) {
    words += QString("\n%1 %2").arg(kind.name, formatBytes(bar.bytes.*kind.bytes));
  }
  return bar.resident > 0 ? words + "\nResident " + formatBytes(bar.resident) : words;
}

}  // namespace spikehelm::ui

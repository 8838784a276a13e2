#include "ui/widgets/time_plot_view.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/plot/theme.h"
#include "ui/store/branching.h"
#include "ui/store/selection.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastDrag = 6;  // pixels; less is a click
constexpr double kLeastBins = 5;  // on a zoomed axis

}  // namespace

TimePlotView::TimePlotView(const QString& name, Session& session) : PlotView(name), session_(session) {}

void TimePlotView::setPlot(Plot plot) {
  plot.cursor = session_.focus().cursor_ms;
  if (rows_ != nullptr) plot.selected_row = session_.focus().*rows_;
  if (rows_ == &Focus::rank) plot.related_rows = ranksOfSelectedArea(session_);
  if (rows_ == &Focus::area) plot.related_rows = areasOfSelectedRank(session_);
  if (groups_) {
    if (plot.selected_row) plot.selected_row = groups_->rowOf(*plot.selected_row);
    std::set<uint32_t> related;
    for (const uint32_t rank : plot.related_rows) related.insert(groups_->rowOf(rank).value_or(UINT32_MAX));
    plot.related_rows.assign(related.begin(), related.end());
  }
  PlotView::setPlot(std::move(plot));
}

void TimePlotView::groupRows(RankRows rows, ChooseInRow choose) {
  groups_ = std::move(rows);
  choose_ = std::move(choose);
}

double TimePlotView::timeAt(double x, TimeRange range) const {
  return range.from_ms + std::clamp((x - area().left()) / area().width(), 0.0, 1.0) * range.length();
}

std::optional<uint32_t> TimePlotView::chosenBy(const Drag& click) const {
  const std::optional<uint32_t> row = mapping().rowAt(click.from.y());
  const std::optional<Heatmap>& heat = plot().heatmap;
  if (!row || !groups_ || !heat) return row;
  const std::vector<uint32_t>& ranks = groups_->ranks[*row];
  if (ranks.empty()) return std::nullopt;
  if (!area().contains(click.from)) return choose_(ranks, click.axis);
  const double from_ms =
      std::floor(timeAt(click.from.x(), click.axis) / heat->column_width) * heat->column_width;
  return choose_(ranks, {from_ms, from_ms + heat->column_width});
}

void TimePlotView::pick(const Drag& click) {
  Focus focus = session_.focus();
  const std::optional<uint32_t> row = chosenBy(click);
  if (area().contains(click.from)) {
    focus.cursor_ms = std::min(timeAt(click.from.x(), click.axis), extent().to_ms);
    focus.zoom = click.axis;  // or the cursor would scroll out of sight
    if (rows_ != nullptr) focus.*rows_ = row;
  } else if (rows_ != nullptr && row && click.from.x() < area().left()) {
    focus.*rows_ = focus.*rows_ == row ? std::nullopt : row;
  }
  session_.setFocus(focus);
}

void TimePlotView::zoomTo(TimeRange range) {
  const TimeRange kept = extent();
  const double length =
      std::max(std::min(range.length(), kept.length()), kLeastBins * session_.history()->run().bin_ms);
  const double from_ms = std::max(kept.from_ms, std::min(range.from_ms, kept.to_ms - length));
  Focus focus = session_.focus();
  focus.zoom = TimeRange{from_ms, from_ms + length};
  session_.setFocus(focus);
}

void TimePlotView::paintEvent(QPaintEvent* event) {
  PlotView::paintEvent(event);
  if (!drag_ || std::abs(drag_->to.x() - drag_->from.x()) < kLeastDrag) return;
  QColor veil = theme().text;
  veil.setAlpha(60);
  const QRectF band(QPointF(drag_->from.x(), 0), QPointF(drag_->to.x(), height()));
  QPainter(this).fillRect(band.normalized() & area(), veil);
}

void TimePlotView::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || !hasAxis()) return;
  drag_ = Drag{event->position(), event->position(), axis()};
}

void TimePlotView::mouseMoveEvent(QMouseEvent* event) {
  if (drag_) drag_->to = event->position();
  PlotView::mouseMoveEvent(event);
}

void TimePlotView::mouseReleaseEvent(QMouseEvent* event) {
  if (!drag_ || event->button() != Qt::LeftButton) return;
  const Drag drag = *std::exchange(drag_, std::nullopt);
  const double left = std::min(drag.from.x(), event->position().x());
  const double right = std::max(drag.from.x(), event->position().x());
  if (right - left < kLeastDrag) return pick(drag);
  Focus focus = session_.focus();
  focus.cursor_ms.reset();  // so that the figures are those of the span
  session_.setFocus(focus);
  zoomTo({timeAt(left, drag.axis), timeAt(right, drag.axis)});
}

void TimePlotView::wheelEvent(QWheelEvent* event) {
  if (!hasAxis() || event->angleDelta().y() == 0) return;
  const TimeRange range = session_.focus().zoom.value_or(axis());  // turns may come before the next refresh
  const double pivot = timeAt(event->position().x(), range);
  const double factor = std::pow(0.998, event->angleDelta().y());
  zoomTo({pivot - factor * (pivot - range.from_ms), pivot + factor * (range.to_ms - pivot)});
}

void TimePlotView::contextMenuEvent(QContextMenuEvent* event) {
  if (!hasAxis() || !session_.isLive() || session_.history()->run().is_program) return;
  const std::optional<double> fork_ms = session_.branching().forkNear(timeAt(event->pos().x(), axis()));
  auto* menu = new QMenu(this);
  nameWidget(menu, "Time menu");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->setToolTipsVisible(true);
  QAction* branch = menu->addAction("Branch from here");
  branch->setEnabled(fork_ms.has_value());
  if (fork_ms) {
    branch->setText("Branch from here (" + formatModelTime(*fork_ms) + ')');
    branch->setToolTip(asTooltip(session_.branching().explain(*fork_ms)));
    connect(branch, &QAction::triggered, this, [this, fork_ms] { session_.branching().branchAt(*fork_ms); });
  }
  menu->popup(event->globalPos());
}

}  // namespace spikehelm::ui

#include "ui/workspaces/load/paged_bars.h"

#include <QCoreApplication>
#include <QScrollBar>
#include <QWheelEvent>

#include "ui/plot/bars.h"

namespace spikehelm::ui {
namespace {

constexpr int kScrollWidth = 12;
constexpr double kRightMargin = kScrollWidth + 4;

}  // namespace

QStringList Page::numbers() const {
  QStringList names;
  for (uint32_t row = first; has(row); ++row) names << QString::number(row);
  return names;
}

PagedBars::PagedBars(const QString& name, double least_row_height, Click on_click)
    : PlotView(name),
      least_row_height_(least_row_height),
      on_click_(std::move(on_click)),
      scroll_(new QScrollBar(Qt::Vertical, this)) {
  scroll_->setAccessibleName("Rows of " + name);
  scroll_->setCursor(Qt::ArrowCursor);
  scroll_->hide();
  connect(scroll_, &QScrollBar::valueChanged, this, &PagedBars::showPage);
}

void PagedBars::setRows(uint32_t rows, uint32_t of_interest, std::optional<uint32_t> selected,
                        MakePlot make) {
  rows_ = rows;
  seeks_interest_ = std::exchange(of_interest_, of_interest) != of_interest;
  selected_ = selected;
  make_ = std::move(make);
  showPage();
}

void PagedBars::setNote(const QString& note) {
  make_ = nullptr;
  scroll_->hide();
  setPlot({.note = note});
}

void PagedBars::showPage() {
  if (!make_) return;
  const double room = dataArea({.key = {KeyEntry{}}}, rect()).height();
  Page page{static_cast<uint32_t>(scroll_->value()),
            std::min(rows_, static_cast<uint32_t>(std::max(1.0, room / least_row_height_)))};
  if (std::exchange(seeks_interest_, false) && of_interest_ && !page.has(*of_interest_))
    page.first = *of_interest_ - std::min(*of_interest_, page.count / 2);
  page.first = std::min(page.first, rows_ - page.count);

  Plot plot = make_(page);
  plot.right_margin = kRightMargin;
  if (selected_ && page.has(*selected_)) plot.selected_row = *selected_ - page.first;
  const QRect area = dataArea(plot, rect()).toRect();
  setPlot(std::move(plot));

  const QSignalBlocker quiet(scroll_);
  scroll_->setRange(0, static_cast<int>(rows_ - page.count));
  scroll_->setPageStep(static_cast<int>(page.count));
  scroll_->setValue(static_cast<int>(page.first));
  scroll_->setGeometry(width() - kScrollWidth, area.top(), kScrollWidth, area.height());
  scroll_->setVisible(page.count < rows_);
}

void PagedBars::resizeEvent(QResizeEvent* /*event*/) { showPage(); }

void PagedBars::clickAt(QPointF point) {
  const std::optional<uint32_t> row = mapping().rowAt(point.y());
  if (!row) return;
  const std::optional<size_t> bar = barAt(mapping(), point);
  on_click_(scroll_->value() + *row, bar ? &plot().bars[*bar] : nullptr);
}

void PagedBars::wheelEvent(QWheelEvent* event) {
  if (scroll_->isVisible()) QCoreApplication::sendEvent(scroll_, event);
  event->accept();
}

}  // namespace spikehelm::ui

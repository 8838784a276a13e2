#include "ui/workspaces/load/paged_bars.h"

#include <QCoreApplication>
#include <QScrollBar>
#include <QWheelEvent>

#include "ui/plot/bars.h"

namespace spikehelm::ui {
namespace {

constexpr int kScrollWidth = 12;
constexpr double kRightMargin = kScrollWidth + 4;
constexpr double kThinnestRow = 2;

}  // namespace

QStringList Page::numbers() const {
  QStringList names;
  for (const uint32_t item : items) names << QString::number(item);
  return names;
}

std::optional<uint32_t> Page::rowOf(uint32_t item) const {
  const auto found = std::ranges::find(items, item);
  return found != items.end() ? std::optional<uint32_t>(found - items.begin()) : std::nullopt;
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

void PagedBars::setRows(std::vector<uint32_t> items, uint32_t of_interest, std::optional<uint32_t> selected,
                        MakePlot make) {
  items_ = std::move(items);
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
  const int rows = static_cast<int>(items_.size());
  const bool all_fit = std::ranges::is_sorted(items_) && rows * kThinnestRow <= room && !needs_labels_;
  const int count =
      all_fit ? rows : std::min(rows, static_cast<int>(std::max(1.0, room / least_row_height_)));
  int first = scroll_->value();
  const int of_interest = static_cast<int>(std::ranges::find(items_, of_interest_) - items_.begin());
  if (std::exchange(seeks_interest_, false) && (of_interest < first || of_interest >= first + count))
    first = std::max(of_interest - count / 2, 0);
  first = std::min(first, rows - count);
  const Page page{{items_.begin() + first, items_.begin() + first + count}};

  Plot plot = make_(page);
  plot.right_margin = kRightMargin;
  if (selected_) plot.selected_row = page.rowOf(*selected_);
  const QRect area = dataArea(plot, rect()).toRect();
  setPlot(std::move(plot));

  const QSignalBlocker quiet(scroll_);
  scroll_->setRange(0, rows - count);
  scroll_->setPageStep(count);
  scroll_->setValue(first);
  scroll_->setGeometry(width() - kScrollWidth, area.top(), kScrollWidth, area.height());
  scroll_->setVisible(count < rows);
}

void PagedBars::resizeEvent(QResizeEvent* /*event*/) { showPage(); }

void PagedBars::clickAt(QPointF point) {
  const std::optional<uint32_t> row = mapping().rowAt(point.y());
  if (!row || !make_) return;
  const std::optional<size_t> bar = barAt(mapping(), point);
  on_click_(items_[scroll_->value() + *row], bar ? &plot().bars[*bar] : nullptr);
}

void PagedBars::wheelEvent(QWheelEvent* event) {
  if (scroll_->isVisible()) QCoreApplication::sendEvent(scroll_, event);
  event->accept();
}

}  // namespace spikehelm::ui

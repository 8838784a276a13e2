#include "ui/workspaces/communication/matrix_view.h"

#include <QPushButton>
#include <QWheelEvent>
#include <bit>

#include "ui/widgets/controls.h"

namespace spikehelm::ui {
namespace {

constexpr int kLeastCell = 4, kLeastCellForParts = 24;  // pixels
constexpr QSize kAroundCells(130, 50);
constexpr uint32_t kLeastSpan = 4, kOpenedSpan = 8;

}  // namespace

MatrixView::MatrixView(const QString& name, std::function<void(uint32_t)> pick)
    : PlotView(name),
      pick_(std::move(pick)),
      show_all_(makeButton("Show all", "Show all of " + name, "Ends the zoom.")) {
  show_all_->setParent(this);
  show_all_->setFixedHeight(18);
  show_all_->setCursor(Qt::ArrowCursor);
  show_all_->hide();
  connect(show_all_, &QPushButton::clicked, this, [this] { zoom({}, size_); });
}

void MatrixView::setMatrix(Matrix matrix, Measure measure, std::optional<uint32_t> selected_row) {
  matrix_ = std::move(matrix);
  measure_ = measure;
  selected_row_ = selected_row;
  if (size_ != matrix_.names.size()) {
    size_ = matrix_.names.size();
    part_ = {.span = size_};
  }
  replot();
}

void MatrixView::setNote(const QString& note) {
  matrix_ = {};
  show_all_->hide();
  setPlot({.note = note});
}

void MatrixView::replot() {
  if (matrix_.names.isEmpty()) return;
  const QSize room = size() - kAroundCells;
  const auto pixels = static_cast<uint32_t>(std::max(64, std::min(room.width(), room.height())));
  part_.per_cell = std::bit_ceil((part_.span * kLeastCell + pixels - 1) / pixels);
  const bool of_spikes = !matrix_.flows.empty() && std::ranges::none_of(matrix_.flows, [](const Flow& each) {
    return each.volume.payload > 0;
  });
  const bool shows_parts = of_spikes && !matrix_.of_areas && part_.cells() * kLeastCellForParts <= pixels;
  Plot made = matrixPlot(matrix_, measure_, part_, shows_parts, scaleTop());
  if (selected_row_ && *selected_row_ >= part_.row && *selected_row_ - part_.row < part_.span)
    made.selected_row = (*selected_row_ - part_.row) / part_.per_cell;
  setPlot(std::move(made));
  show_all_->setVisible(part_.span < size_);
}

std::optional<QPointF> MatrixView::placeAt(QPointF point) const {
  const QRectF area = dataArea(plot(), rect());
  if (matrix_.names.isEmpty() || !area.isValid() || !area.contains(point)) return std::nullopt;
  const double side = plot().x.high * part_.per_cell;
  return QPointF(part_.column + (point.x() - area.left()) / area.width() * side,
                 part_.row + (point.y() - area.top()) / area.height() * side);
}

void MatrixView::zoom(QPointF fixed, uint32_t span) {
  span = std::min(std::max(span, kLeastSpan), size_);
  const auto moved = [&](uint32_t first, double place) {
    return static_cast<uint32_t>(
        qRound(std::clamp(place - (place - first) * span / part_.span, 0.0, 1.0 * (size_ - span))));
  };
  part_ = {moved(part_.row, fixed.y()), moved(part_.column, fixed.x()), span};
  replot();
}

void MatrixView::resizeEvent(QResizeEvent* /*event*/) {
  show_all_->move(width() - show_all_->width(), height() - show_all_->height() + 1);
  replot();
}

void MatrixView::clickAt(QPointF point) {
  const std::optional<QPointF> place = placeAt(point);
  if (!place) return;
  const auto row = static_cast<uint32_t>(place->y());
  if (part_.per_cell == 1) {
    if (row < part_.row + part_.span) pick_(row);
    return;
  }
  const uint32_t span = std::min(std::max(part_.per_cell, kOpenedSpan), size_);
  const auto opened = [&](uint32_t first, double at) {
    return std::min(first + static_cast<uint32_t>(at - first) / part_.per_cell * part_.per_cell,
                    size_ - span);
  };
  part_ = {opened(part_.row, place->y()), opened(part_.column, place->x()), span};
  replot();
}

void MatrixView::wheelEvent(QWheelEvent* event) {
  const std::optional<QPointF> place = placeAt(event->position());
  if (!place) return;
  turned_ += event->angleDelta().y();
  if (std::abs(turned_) < QWheelEvent::DefaultDeltasPerStep) return;
  zoom(*place, std::exchange(turned_, 0) > 0 ? (part_.span + 1) / 2 : 2 * part_.span);
}

}  // namespace spikehelm::ui

#include "ui/workspaces/activity/views.h"

#include <QMouseEvent>

#include "ui/plot/raster.h"
#include "ui/store/selection.h"
#include "ui/store/session.h"

namespace spikehelm::ui::activity {
namespace {

constexpr double kLeastDrag = 6;  // pixels, as for every plot over time

std::optional<uint32_t> rowUnder(const Mapping& map, QPointF point) {
  return map.plot.note.isEmpty() && point.x() <= map.area.right() ? map.rowAt(point.y()) : std::nullopt;
}

}  // namespace

RowView::RowView(const QString& name, Session& session, Stimulator& stimulator, TargetOf target_of)
    : PlotView(name), session_(session), target_of_(std::move(target_of)) {
  stimulator.addContextMenuTo(this, [this](QPointF point) { return targetAt(point); });
}

void RowView::setPlot(Plot plot) {
  const bool has_areas = session_.history()->run().areas.size() > 1;
  const std::vector<uint32_t> held = areasOfSelectedRank(session_);
  for (uint32_t row = 0; has_areas && row < plot.y.categories.size(); ++row) {
    const std::optional<Target> target = target_of_(row, std::nullopt);
    if (target && target->area == session_.focus().area) plot.selected_row = row;
    if (target && std::ranges::binary_search(held, target->area)) plot.related_rows.push_back(row);
  }
  PlotView::setPlot(std::move(plot));
}

std::optional<Target> RowView::targetAt(QPointF point) const {
  const std::optional<size_t> row = rowUnder(mapping(), point);
  return row ? target_of_(*row, mapping().columnAt(point.x())) : std::nullopt;
}

void RowView::clickAt(QPointF point) {
  if (const std::optional<Target> target = targetAt(point)) session_.toggleArea(target->area);
}

RasterView::RasterView(Session& session, Stimulator& stimulator)
    : TimePlotView("Spike raster", session), session_(session) {
  stimulator.addContextMenuTo(this, [this](QPointF point) -> std::optional<Target> {
    const std::optional<size_t> band = rowUnder(mapping(), point);
    if (!band) return std::nullopt;
    return Target{session_.history()->run().populations[populations_[*band]].area, populations_[*band]};
  });
}

void RasterView::mousePressEvent(QMouseEvent* event) {
  pressed_at_ = event->position();
  pressed_on_.reset();
  const std::optional<RasterRow> row = rasterRowAt(mapping(), pressed_at_);
  if (row && event->button() == Qt::LeftButton && !event->modifiers().testFlag(Qt::ShiftModifier))
    pressed_on_ = {populations_[row->band], row->neuron};
  TimePlotView::mousePressEvent(event);
}

void RasterView::mouseReleaseEvent(QMouseEvent* event) {
  const Focus before = session_.focus();
  TimePlotView::mouseReleaseEvent(event);
  const std::optional<ProbedNeuron> neuron = std::exchange(pressed_on_, std::nullopt);
  if (!neuron || !session_.canSteer() || std::abs(event->position().x() - pressed_at_.x()) >= kLeastDrag)
    return;
  const History& history = *session_.history();
  if (!history.run().populations[neuron->population].takes_input()) return;  // it has no potential
  session_.setFocus(before);  // a cursor would hold the axis, and the new trace would be out of sight
  const std::vector<ProbedNeuron>& probes = session_.latest()->probes;
  session_.request(
      fmt::format("probe {} {}{}", quote_word(history.run().populations[neuron->population].name),
                  history.idOf(*neuron), std::ranges::find(probes, *neuron) == probes.end() ? "" : " off"));
}

}  // namespace spikehelm::ui::activity

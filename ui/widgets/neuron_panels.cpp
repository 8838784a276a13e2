#include "ui/widgets/neuron_panels.h"

#include <QMouseEvent>
#include <QPushButton>

#include "ui/plot/activity/figures.h"
#include "ui/plot/raster.h"
#include "ui/widgets/controls.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastDrag = 6;  // pixels, as for every plot over time

}  // namespace

RasterView::RasterView(const QString& name, Session& session)
    : TimePlotView(name, session), session_(session) {}

std::optional<uint32_t> RasterView::populationAt(QPointF point) const {
  if (!plot().note.isEmpty() || point.x() > mapping().area.right()) return std::nullopt;
  const std::optional<uint32_t> row = mapping().rowAt(point.y());
  return row ? std::optional(plot().raster[*row].population) : std::nullopt;
}

void RasterView::mousePressEvent(QMouseEvent* event) {
  pressed_at_ = event->position();
  pressed_on_.reset();
  const std::optional<RasterRow> row = rasterRowAt(mapping(), pressed_at_);
  if (row && event->button() == Qt::LeftButton && !event->modifiers().testFlag(Qt::ShiftModifier))
    pressed_on_ = {plot().raster[row->band].population, row->neuron};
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

NeuronPanels::NeuronPanels(Session& shown, const QString& raster_name, const QString& potentials_name)
    : session(shown),
      raster_view(new RasterView(raster_name, shown)),
      raster(raster_view),
      potentials(new TimePlotView(potentials_name, shown)) {
  QPushButton* clear = makeButton("Stop probing", "Stop probing", "Stops sending all membrane potentials.");
  clear->setEnabled(false);
  QObject::connect(clear, &QPushButton::clicked, &shown, [&shown] { shown.request("probe off"); });
  QObject::connect(&shown, &Session::stateChanged, clear, [&shown, clear] {
    clear->setEnabled(shown.canSteer() && !shown.latest()->probes.empty());
  });
  potentials.panel->addBesideTitle(clear);
}

CaptionedPlot NeuronPanels::rasterFigure(const activity::Scope& scope) const {
  CaptionedPlot figure = activity::spikeRaster(*session.history(), scope, session.visible());
  if (session.canSteer())
    figure.explanation += " Click a row to probe its neuron, Shift+click to look back, drag to zoom.";
  return figure;
}

CaptionedPlot NeuronPanels::potentialsFigure() const {
  CaptionedPlot figure =
      activity::membranePotentials(*session.history(), session.visible(), potentials.view->width());
  if (session.canSteer() && !figure.plot.note.isEmpty()) {
    figure.plot.note += session.latest()->probes.empty()
                            ? "\nClick a row of the raster to probe its neuron."
                            : "\nPotentials begin with the step after the click.";
  }
  return figure;
}

}  // namespace spikehelm::ui

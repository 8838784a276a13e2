#include "ui/widgets/neuron_panels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QMouseEvent>
#include <QPushButton>

#include "ui/plot/activity/figures.h"
#include "ui/plot/raster.h"
#include "ui/store/variables.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastDrag = 6;  // pixels, as for every plot over time
constexpr int kLeastTraceHeight = 48, kTimeLabelsHeight = 25;
constexpr int kUnitRole = Qt::UserRole + 1;

// Each name once. An item's data is its name.
void listVariables(QComboBox& box, const RunInfo& run) {
  box.clear();
  for (const VariableInfo& each : run.variables) {
    if (box.findData(text(each.name)) >= 0) continue;
    box.addItem(Quantity{text(each.name), text(each.unit)}.title(), text(each.name));
    box.setItemData(box.count() - 1, text(each.unit), kUnitRole);
  }
  box.setVisible(box.count() > 1);
}

// The engine refuses a variable that the population lacks, and says which it has.
std::string probeCommand(const History& history, ProbedNeuron probe, const std::string& name) {
  const std::vector<VariableInfo> own = variablesOf(history.run(), probe.population);
  if (!name.empty())
    probe.variable = static_cast<uint32_t>(std::ranges::find(own, name, &VariableInfo::name) - own.begin());
  const std::vector<ProbedNeuron>& probes = history.latest()->probes;
  const bool ends = std::ranges::count(probes, probe) > 0;
  // Without a name, `off` ends all probes of the neuron.
  const bool has_others = std::ranges::any_of(probes, [&](ProbedNeuron each) {
    return each.population == probe.population && each.neuron == probe.neuron && each != probe;
  });
  const bool names_it = probe.variable > 0 || (ends && has_others);
  return fmt::format("probe {} {}{}{}", quote_word(history.run().populations[probe.population].name),
                     history.idOf(probe), names_it ? fmt::format(" variable={}", name) : "",
                     ends ? " off" : "");
}

}  // namespace

RasterView::RasterView(const QString& name, Session& session, const QComboBox& variable)
    : TimePlotView(name, session), session_(session), variable_(variable) {}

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
  if (variablesOf(history.run(), neuron->population).empty()) return;
  session_.setFocus(before);  // a cursor would hold the axis, and the new trace would be out of sight
  session_.request(probeCommand(history, *neuron, variable_.currentData().toString().toStdString()));
}

NeuronPanels::NeuronPanels(Session& shown, const QString& raster_name, const QString& potentials_name)
    : session(shown),
      variable(makeChoice("Variable to probe", "The state variable that a click on the raster probes.")),
      raster_view(new RasterView(raster_name, shown, *variable)),
      raster(raster_view),
      potentials(new TimePlotView(potentials_name, shown)) {
  QPushButton* clear = makeButton("Stop probing", "Stop probing", "Ends all probes.");
  clear->setEnabled(false);
  QObject::connect(clear, &QPushButton::clicked, &shown, [&shown] { shown.request("probe off"); });
  QObject::connect(&shown, &Session::stateChanged, clear, [&shown, clear] {
    clear->setEnabled(shown.canSteer() && !shown.latest()->probes.empty());
  });
  QObject::connect(&shown, &Session::began, variable,
                   [&shown, box = variable] { listVariables(*box, shown.history()->run()); });
  QObject::connect(variable, &QComboBox::activated, &shown, &Session::refreshViews);
  variable->setMaximumWidth(150);
  potentials.panel->addBesideTitle(variable);
  potentials.panel->addBesideTitle(clear);
}

CaptionedPlot NeuronPanels::rasterFigure(const activity::Scope& scope) const {
  CaptionedPlot figure = activity::spikeRaster(*session.history(), scope, session.visible());
  if (session.canSteer())
    figure.explanation += " Click a row to probe its neuron, Shift+click to look back, drag to zoom.";
  return figure;
}

std::vector<CaptionedPlot> NeuronPanels::probeFigures() const {
  std::vector<CaptionedPlot> figures =
      activity::probeTraces(*session.history(), session.visible(), potentials.view->width());
  if (QString& note = figures.front().plot.note; session.canSteer() && !note.isEmpty()) {
    note += session.latest()->probes.empty() ? "\nClick a row of the raster to probe its neuron."
                                             : "\nA trace begins with the step after the click.";
  }
  return figures;
}

CaptionedPlot NeuronPanels::chosenProbeFigure() const {
  std::vector<CaptionedPlot> figures = probeFigures();
  const auto chosen = std::ranges::find(figures, variable->currentData(kUnitRole).toString(),
                                        [](const CaptionedPlot& each) { return each.plot.y.quantity.unit; });
  CaptionedPlot figure = std::move(chosen != figures.end() ? *chosen : figures.front());
  if (figures.size() > 1) figure.explanation.prepend(QString("1 of %1 units. ").arg(figures.size()));
  return figure;
}

void NeuronPanels::showAllProbes() {
  std::vector<CaptionedPlot> figures = probeFigures();
  while (further_views.size() + 1 < figures.size())
    potentials.panel->addView(further_views.emplace_back(new TimePlotView("Probed variables", session)));
  potentials.panel->describe(figures.front().title, figures.front().explanation);
  const int trace_height = std::max(
      kLeastTraceHeight, (potentials.panel->height() - kTimeLabelsHeight) / static_cast<int>(figures.size()));
  for (size_t place = 0; place <= further_views.size(); ++place) {
    PlotView* view = place == 0 ? potentials.view : further_views[place - 1];
    view->setVisible(place < figures.size());
    if (place >= figures.size()) continue;
    Plot& plot = figures[place].plot;
    plot.left_margin = raster.view->plot().left_margin;
    plot.x.labelled = place + 1 == figures.size();
    const int labels = plot.x.labelled ? kTimeLabelsHeight : 0;
    view->setMinimumHeight(kLeastTraceHeight + labels);
    for (QBoxLayout* column : potentials.panel->findChildren<QBoxLayout*>())
      column->setStretchFactor(view, trace_height + labels);
    // A saved table tells the plots apart by these names.
    const bool is_usual = place == 0 && (figures.size() == 1 || plot.y.quantity.unit == "mV");
    nameWidget(view, is_usual ? figureName(*potentials.panel) : plot.y.quantity.title());
    view->setPlot(std::move(plot));
  }
}

}  // namespace spikehelm::ui

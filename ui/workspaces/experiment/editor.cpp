#include "ui/workspaces/experiment/editor.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

#include "ui/store/variables.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"

namespace spikehelm::ui::experiment {
namespace {

// What the matrix's columns are, beside an area's number.
constexpr int kChosenArea = -1, kAreas = -2, kPopulations = -3;

QComboBox* makeLongChoice(const QString& name, const QString& help) {
  QComboBox* box = makeChoice(name, help);
  box->setStyleSheet("combobox-popup: 0");  // a list that scrolls, since there may be hundreds
  box->setMaxVisibleItems(20);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(5);
  return box;
}

// Those that every neuron of the group has, with the state variables last. `set` passes over parrots among
// others.
std::vector<ParameterInfo> commonParameters(const RunInfo& run, const Group& group) {
  const auto has_state = [&](uint32_t p) { return hasState(run.populations[p]); };
  const ptrdiff_t neurons = std::ranges::count_if(group.populations, has_state);
  std::map<std::string, ptrdiff_t> counts;
  std::vector<ParameterInfo> common;
  for (const ParameterInfo& each : run.parameters) {
    if (!group.has(each.population) || (neurons > 0 && !has_state(each.population))) continue;
    if (++counts[each.name] == std::max<ptrdiff_t>(neurons, 1)) common.push_back(each);
  }
  std::ranges::stable_sort(common, {}, &ParameterInfo::is_state);
  return common;
}

}  // namespace

Editor::Editor(Session& session, const QWidget& page)
    : session_(session), sender_(session, [this] { session_.refreshViews(); }) {
  makeMatrixPanel();
  makeControlsPanel();
  connect(&session_, &Session::stateChanged, this, [this, &page] {
    if (page.isVisible() && model_ && session_.canSteer() != could_steer_) showValues();
  });
}

void Editor::makeMatrixPanel() {
  columns_ = makeLongChoice("Matrix shown", "Which connections the matrix shows.");
  columns_->setFixedWidth(126);
  connect(columns_, &QComboBox::activated, this, &Editor::showMatrix);
  matrix_->on_select = [this](Selection selection) { select(selection); };
  matrix_->draggable_factor = [this] {
    return strength_->isEnabled() ? std::optional(model_->factor(source(), target()).mean) : std::nullopt;
  };
  matrix_->on_drag = [this](double factor, bool dragging) {
    strength_->showProposal(factor);
    scale(factor, dragging);
  };
  matrix_panel_->addView(matrix_);
  matrix_panel_->addBesideTitle(columns_);
}

void Editor::makeControlsPanel() {
  reset_all_ =
      makeButton("Reset all", "Reset all", "Gives all of the model's values back, and ends all silences.");
  connect(reset_all_, &QPushButton::clicked, this, [this] { sender_.send("all", model_->resetCommands()); });
  auto* scroll = new QScrollArea;
  nameWidget(scroll, "Edits");
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setWidgetResizable(true);
  scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroll->setWidget(makeControls());
  scroll->widget()->setAutoFillBackground(false);
  scroll->viewport()->setAutoFillBackground(false);
  scroll->setMinimumWidth(270);
  offerTable(scroll, [this] { return model_ ? model_->table() : Table(); });
  refusal_ = makeLabel({});
  nameWidget(refusal_, "Refusal");
  refusal_->setTextFormat(Qt::PlainText);
  refusal_->setWordWrap(true);
  QPalette colors = refusal_->palette();
  colors.setColor(QPalette::WindowText, theme().problem);
  refusal_->setPalette(colors);
  refusal_->hide();
  controls_panel_->addView(scroll);
  controls_panel_->addView(refusal_, 0);
  controls_panel_->addBesideTitle(reset_all_);
}

QWidget* Editor::makeControls() {
  source_ = makeLongChoice("Source populations", "The populations whose outgoing synapses are scaled.");
  target_ = makeLongChoice("Target populations", "The populations that every control below acts on.");
  for (QComboBox* box : {source_, target_}) {
    connect(box, &QComboBox::activated, this, [this] {
      select({static_cast<size_t>(source_->currentIndex()), static_cast<size_t>(target_->currentIndex())});
    });
  }
  strength_ =
      new ValueSlider("Strength", "×", "The factor on the model's weights from the source to the target.",
                      kFactorRange, ValueSlider::Form::wide);
  strength_->on_change = [this](double factor, bool dragging) { scale(factor, dragging); };
  strength_->on_reset = [this] { scale(1, false); };

  drive_ = new ValueSlider("Drive", "×", "The factor on the model's rates of the target's Poisson input.",
                           kFactorRange, ValueSlider::Form::wide);
  drive_->on_change = [this](double factor, bool dragging) {
    sender_.send(keyOf("drive"), driveCommands(run(), target(), factor), dragging);
  };
  drive_->on_reset = [this] { drive_->on_change(1, false); };

  neurons_title_ = new TextLine({}, Type::body, true);
  silence_ = new QCheckBox("Silence");
  nameControl(silence_, "Silence", "These neurons emit no spike until the box is cleared.");
  connect(silence_, &QCheckBox::clicked, this, [this] {
    const bool silent = !model_->silence(target()).edited;
    silence_->setCheckState(silent ? Qt::Checked : Qt::Unchecked);
    sender_.send(keyOf("silence"), silenceCommands(run(), target(), silent));
  });

  parameter_rows_ = makeColumn({}, 2);
  QBoxLayout* column = makeColumn(
      {makeRow({makeLabel("From"), {source_, 1}, makeLabel("to"), {target_, 1}}, 5), strength_,
       makeRow({{neurons_title_, 1}, silence_}, 4, {0, 8, 0, 0}), drive_, parameter_rows_, spacer(1)},
      5, {0, 4, 3, 0});
  return widgetWith(column);
}

void Editor::makeParameterSliders() {
  for (const auto& [parameter, slider] : std::exchange(parameters_, {})) delete slider;
  for (const ParameterInfo& parameter : commonParameters(run(), target())) {
    auto* slider = new ValueSlider(
        text(parameter.name), text(parameter.unit),
        parameter.is_state ? "A state variable, which the neurons go on changing after it is set."
                           : "A parameter of the target's neurons, with NEST's name.",
        rangeAbout(parameter), parameter.is_state ? ValueSlider::Form::once : ValueSlider::Form::narrow);
    const std::string name = parameter.name;
    const auto set = [this, name](std::optional<double> value, bool dragging) {
      sender_.send(keyOf("set " + text(name)), setCommands(run(), target(), name, value), dragging);
    };
    slider->on_change = set;
    slider->on_reset = [set] { set(std::nullopt, false); };
    slider->showProposal(rangeAbout(parameter).nearest(parameter.value));
    parameter_rows_->addWidget(slider);
    parameters_.emplace_back(parameter, slider);
  }
  int width = 0;
  for (const auto& [parameter, slider] : parameters_) width = std::max(width, slider->labelWidthNeeded());
  for (const auto& [parameter, slider] : parameters_) slider->setLabelWidth(width);
}

QString Editor::keyOf(const QString& control) const {
  return QString("%1 %2 %3")
      .arg(control)
      .arg(control == "scale" ? selection_.source : 0)
      .arg(selection_.target);
}

void Editor::scale(double factor, bool dragging) {
  sender_.send(keyOf("scale"), scaleCommands(run(), source(), target(), factor), dragging);
}

void Editor::select(Selection selection) {
  const bool has_new_target = std::exchange(selection_, selection).target != selection.target;
  if (has_new_target) makeParameterSliders();
  source_->setCurrentIndex(static_cast<int>(selection.source));
  target_->setCurrentIndex(static_cast<int>(selection.target));
  matrix_->setSelection(selection);
  if (model_) showValues();
}

// A run that was edited before this window saw it opens on the connection that was last scaled.
void Editor::selectLastScaled(const std::vector<EditInForce>& edits) {
  const auto last = std::ranges::find(edits.rbegin(), edits.rend(), "scale", &EditInForce::verb);
  if (last == edits.rend()) return;
  const std::optional<size_t> from = groups_.find(run(), last->source),
                              to = groups_.find(run(), last->target);
  if (from && to) select({*from, *to});
}

void Editor::showRun() {
  model_.reset();
  matrix_->setMatrix({});
  groups_ = Groups(run());
  QStringList labels;
  for (const Group& group : groups_.list) labels << group.label;
  for (QComboBox* box : {source_, target_}) {
    box->clear();
    box->addItems(labels);
  }
  columns_->clear();
  const bool has_layers = run().areas.size() > 1 && run().areas.size() < run().populations.size();
  const bool is_small = run().populations.size() <= activity::kMostInScope;
  if (is_small || !has_layers) columns_->addItem("All populations", kPopulations);
  if (has_layers) {
    columns_->addItem("Within the area", kChosenArea);
    columns_->addItem("Between areas", kAreas);
    for (size_t area = 0; area < run().areas.size(); ++area)
      columns_->addItem("From " + text(run().areas[area].name), static_cast<int>(area));
  }
  columns_->setVisible(has_layers);
  selection_ = {};
  makeParameterSliders();
  select(selection_);
}

void Editor::refresh(const activity::Scope& scope) {
  const std::vector<EditInForce>& edits = session_.frameInControl()->edits;
  if (!model_) selectLastScaled(edits);
  const bool is_new = !model_ || !model_->isOf(edits);
  if (is_new) model_.emplace(run(), edits);
  if (std::exchange(area_, scope.area) != scope.area || is_new) showMatrix();
  showValues();
}

void Editor::showMatrix() {
  if (!model_) return;
  const int shown = columns_->currentData().toInt();
  QString title = "Connections";
  if (shown == kPopulations || shown == kAreas) {
    const MatrixSide side = (shown == kAreas ? allAreas : allPopulations)(run(), groups_);
    matrix_->setMatrix({*model_, groups_, side, side});
  } else {
    const uint32_t to = area_.value_or(0), from = shown == kChosenArea ? to : shown;
    matrix_->setMatrix(
        {*model_, groups_, populationsOf(run(), groups_, from), populationsOf(run(), groups_, to)});
    title = text(run().areas[from].name) + " → " + text(run().areas[to].name);
  }
  matrix_panel_->describe(title, !session_.canSteer()   ? "Input to one neuron."
                                 : columns_->isHidden() ? "Drag a cell or a name up or down to scale it."
                                                        : "Drag a cell up or down.");
}

void Editor::showValues() {
  if (std::exchange(could_steer_, session_.canSteer()) != session_.canSteer()) showMatrix();
  const auto show = [&](ValueSlider* slider, const QString& control, const Value& value,
                        bool follows = true) {
    slider->setEnabled(could_steer_ && value.members > 0);
    if (follows && !sender_.awaits(keyOf(control))) slider->showValue(value);
  };
  show(strength_, "scale", model_->factor(source(), target()), !matrix_->isDragging());
  show(drive_, "drive", model_->drive(target()));
  for (const auto& [parameter, slider] : parameters_)
    show(slider, "set " + text(parameter.name), model_->parameter(target(), parameter.name),
         !parameter.is_state);

  const Value silence = model_->silence(target());
  const QString neurons = selection_.target == 0 ? "All neurons" : "Neurons of " + target().label;
  neurons_title_->setText(neurons + (silence.varies   ? ": partly silent"
                                     : silence.edited ? ": silent"
                                                      : ""),
                          silence.edited ? theme().accent : theme().text);
  silence_->setEnabled(could_steer_);
  if (!sender_.awaits(keyOf("silence")))
    silence_->setCheckState(silence.varies   ? Qt::PartiallyChecked
                            : silence.edited ? Qt::Checked
                                             : Qt::Unchecked);

  const auto edited = static_cast<int64_t>(model_->editedValues());
  reset_all_->setEnabled(could_steer_ && edited > 0);
  refusal_->setText(sender_.refusal());
  refusal_->setVisible(!sender_.refusal().isEmpty());
  controls_panel_->describe(
      session_.isLive() || !session_.focus().cursor_ms ? "Edits" : "Edits at the cursor",
      edited == 0 ? "Nothing is edited." : formatCount(edited, "edited value") + '.');
}

}  // namespace spikehelm::ui::experiment

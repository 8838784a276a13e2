#include "ui/widgets/stimulus_form.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QKeyEvent>
#include <QPushButton>

#include "ui/store/targets.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/round_step_box.h"

namespace spikehelm::ui {
namespace {

constexpr double kWeightPa = 87.8, kWeightMv = 0.15;  // in the cortical models, the first gives the second
constexpr double kWeightNs = 1.5;  // about the same as those, 60 mV below the reversal potential

// Of several units, it suits the one in which a number counts most. A parrot repeats a spike of any weight.
double usualWeight(const QString& unit) {
  if (unit.contains("mV")) return kWeightMv;
  return unit.contains("nS") ? kWeightNs : unit.isEmpty() ? 1 : kWeightPa;
}

}  // namespace

StimulusForm::StimulusForm(Use use)
    : use_(use), form_(new QFormLayout(this)), target_(new QComboBox), input_(new QComboBox) {
  nameField(target_, "Target",
            "An area, a population, all, or a pattern with *, such as */4I. You can also type one.");
  target_->setEditable(true);
  target_->setInsertPolicy(QComboBox::NoInsert);
  target_->setCompleter(nullptr);
  target_->setStyleSheet("combobox-popup: 0");  // a list that scrolls, since there may be hundreds
  target_->setMaxVisibleItems(20);
  target_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  nameField(input_, "Input", "What each neuron of the target gets.");
  input_->addItems({"Steady current", "Poisson spikes", "Sine current"});
  if (use_ == Use::trial) input_->addItem("Silence");
  form_->addRow("Target", target_);
  form_->addRow("Input", input_);
  current_ = addNumber("Current", "stimulate", "current", "pA", 200);
  frequency_ = addNumber("Frequency", "stimulate", "frequency", "Hz", 10);
  rate_ = addNumber("Rate", "stimulate", "rate", "spikes/s", 4000);
  weight_ = addNumber("Weight", "stimulate", "weight", "pA", kWeightPa, 3);
  duration_ = addNumber("Duration", "stimulate", "duration", "ms", command::Stimulate().duration_ms);
  duration_->setToolTip("In model time.");
  const int margin = use_ == Use::stimulus ? 12 : 0;
  form_->setContentsMargins(margin, margin, margin, margin);
  if (use_ == Use::stimulus) {
    auto* submit = new QPushButton("Stimulate");
    form_->addRow(submit);
    connect(submit, &QPushButton::clicked, this, &StimulusForm::submitted);
  }
  showFieldsOfInput();

  connect(target_, &QComboBox::currentTextChanged, this, &StimulusForm::suitWeightToTarget);
  connect(input_, &QComboBox::currentIndexChanged, this, &StimulusForm::showFieldsOfInput);
}

void StimulusForm::nameField(QWidget* control, const QString& words, const QString& help) const {
  use_ == Use::trial ? nameControl(control, "Trial " + words.toLower(), help)
                     : nameWidget(control, words, help);
}

QDoubleSpinBox* StimulusForm::addNumber(const QString& label, const char* verb, const char* argument,
                                        const QString& unit, double value, int decimals) {
  auto* box = new RoundStepBox;
  nameField(box, label);
  followSchema(box, verb, argument, decimals);
  box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);  // its range would make it very wide
  box->setMinimumWidth(box->fontMetrics().horizontalAdvance("4000.0 spikes/s") + 36);
  box->setSuffix(' ' + unit);
  box->setValue(value);
  form_->addRow(label, box);
  connect(box, &QDoubleSpinBox::valueChanged, this, &StimulusForm::changed);
  return box;
}

StimulusForm::Input StimulusForm::input() const { return static_cast<Input>(input_->currentIndex()); }

// In a menu the fields are only disabled, because an open menu does not resize.
void StimulusForm::showFieldsOfInput() {
  const auto offer = [this](QDoubleSpinBox* box, bool applies) {
    if (use_ == Use::trial) return form_->setRowVisible(box, applies);
    box->setEnabled(applies);
    form_->labelForField(box)->setEnabled(applies);
  };
  offer(current_, input() == Input::current || input() == Input::sine);
  offer(frequency_, input() == Input::sine);
  offer(rate_, input() == Input::poisson);
  offer(weight_, input() == Input::poisson);
  emit changed();
}

// A weight does not carry over to another unit: 87.8 mV would fire every neuron at every spike.
void StimulusForm::suitWeightToTarget() {
  const QString before = weight_->suffix().trimmed(), unit = weightUnit(run_, stimulus().target);
  if (!populationsOf(run_, stimulus().target).empty() && unit != before) {
    weights_[before] = weight_->value();
    weight_->setSuffix(' ' + unit);
    weight_->setValue(weights_.try_emplace(unit, usualWeight(unit)).first->second);
  }
  emit changed();
}

// The menu around the form would take Enter as a wish to close.
void StimulusForm::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) return QWidget::keyPressEvent(event);
  emit submitted();
}

void StimulusForm::setTargets(const RunInfo& run) {
  run_ = {.areas = run.areas, .populations = run.populations};
  target_->clear();
  for (const std::string& each : stimulusTargets(run)) target_->addItem(text(each));
  const std::vector<std::string> patterns = targetPatterns(run);
  if (!patterns.empty()) target_->insertSeparator(target_->count());
  for (const std::string& each : patterns) target_->addItem(text(each));
  // It starts with a target that takes a current.
  int first = target_->findText("V1");
  for (int item = 0; item < target_->count() && first < 0; ++item) {
    if (!weightUnit(run, target_->itemText(item).toStdString()).isEmpty()) first = item;
  }
  target_->setCurrentIndex(std::max(0, first));
}

void StimulusForm::setTarget(const std::string& name) {
  target_->setCurrentIndex(target_->findText(text(name)));
  target_->setEditText(text(name));
}

void StimulusForm::setDuration(double ms) { duration_->setValue(ms); }

void StimulusForm::setStimulus(const command::Stimulate& stimulus) {
  const Input kind = stimulus.rate_hz != 0        ? Input::poisson
                     : stimulus.frequency_hz != 0 ? Input::sine
                                                  : Input::current;
  setTarget(stimulus.target);
  input_->setCurrentIndex(static_cast<int>(kind));
  duration_->setValue(stimulus.duration_ms);
  if (kind == Input::sine) frequency_->setValue(stimulus.frequency_hz);
  if (kind != Input::poisson) return current_->setValue(stimulus.current_pa);
  rate_->setValue(stimulus.rate_hz);
  weight_->setValue(stimulus.weight);
}

command::Stimulate StimulusForm::stimulus() const {
  command::Stimulate stimulus{target_->currentText().toStdString(), duration_->value()};
  if (input() == Input::current || input() == Input::sine) stimulus.current_pa = current_->value();
  if (input() == Input::sine) stimulus.frequency_hz = frequency_->value();
  if (input() == Input::poisson) {
    stimulus.rate_hz = rate_->value();
    stimulus.weight = weight_->value();
  }
  return stimulus;
}

std::string StimulusForm::commandText() const {
  const command::Stimulate given = stimulus();
  if (input() != Input::silence) return to_text(given);
  return fmt::format("silence {} duration={}", quote_word(given.target), given.duration_ms);
}

}  // namespace spikehelm::ui

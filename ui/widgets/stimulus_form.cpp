#include "ui/widgets/stimulus_form.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QKeyEvent>
#include <QPushButton>

#include "ui/store/targets.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"

namespace spikehelm::ui {
namespace {

constexpr double kWeightPa = 87.8, kWeightMv = 0.15;  // in the cortical models, the first gives the second

}  // namespace

StimulusForm::StimulusForm() : form_(new QFormLayout(this)), target_(new QComboBox), input_(new QComboBox) {
  form_->setContentsMargins(12, 12, 12, 12);
  nameWidget(target_, "Target");
  target_->setStyleSheet("combobox-popup: 0");  // a list that scrolls, since there may be hundreds
  target_->setMaxVisibleItems(20);
  target_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  nameWidget(input_, "Input");
  input_->addItems({"Steady current", "Poisson spikes"});
  form_->addRow("Area or population", target_);
  form_->addRow("Input to each neuron", input_);
  current_ = addNumber("Current", "current", "pA", 200);
  rate_ = addNumber("Rate", "rate", "spikes/s", 4000);
  weight_ = addNumber("Weight", "weight", "pA", kWeightPa, 3);
  duration_ = addNumber("Duration in model time", "duration", "ms", command::Stimulate().duration_ms);
  auto* submit = new QPushButton("Stimulate");
  form_->addRow(submit);
  showFieldsOfInput();

  connect(submit, &QPushButton::clicked, this, &StimulusForm::submitted);
  connect(target_, &QComboBox::currentIndexChanged, this, &StimulusForm::suitWeightToTarget);
  connect(input_, &QComboBox::currentIndexChanged, this, &StimulusForm::showFieldsOfInput);
}

QDoubleSpinBox* StimulusForm::addNumber(const QString& name, const char* argument, const QString& unit,
                                        double value, int decimals) {
  auto* box = new QDoubleSpinBox;
  nameWidget(box, name);
  followSchema(box, "stimulate", argument, decimals);
  box->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
  box->setSuffix(' ' + unit);
  box->setValue(value);
  form_->addRow(name, box);
  connect(box, &QDoubleSpinBox::valueChanged, this, &StimulusForm::changed);
  return box;
}

// Fields are disabled, not hidden, because an open menu does not resize.
void StimulusForm::showFieldsOfInput() {
  const bool by_current = input_->currentIndex() == 0;
  for (QDoubleSpinBox* box : {current_, rate_, weight_}) {
    box->setEnabled(by_current == (box == current_));
    form_->labelForField(box)->setEnabled(by_current == (box == current_));
  }
  emit changed();
}

// A weight does not carry over to another unit: 87.8 mV would fire every neuron at every spike.
void StimulusForm::suitWeightToTarget() {
  const QString before = weight_->suffix().trimmed(), unit = target_->currentData().toString();
  if (!unit.isEmpty() && unit != before) {
    weights_[before] = weight_->value();
    weight_->setSuffix(' ' + unit);
    weight_->setValue(weights_.try_emplace(unit, kWeightMv).first->second);
  }
  emit changed();
}

// The menu around the form would take Enter as a wish to close.
void StimulusForm::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) return QWidget::keyPressEvent(event);
  emit submitted();
}

void StimulusForm::setTargets(const RunInfo& run) {
  target_->clear();
  for (const std::string& name : stimulusTargets(run)) target_->addItem(text(name), weightUnit(run, name));
  target_->setCurrentIndex(std::max(0, target_->findText("V1")));
}

void StimulusForm::setTarget(const std::string& name) {
  target_->setCurrentIndex(std::max(0, target_->findText(text(name))));
}

void StimulusForm::setStimulus(const command::Stimulate& stimulus) {
  setTarget(stimulus.target);
  input_->setCurrentIndex(stimulus.rate_hz != 0 ? 1 : 0);
  duration_->setValue(stimulus.duration_ms);
  if (stimulus.rate_hz == 0) return current_->setValue(stimulus.current_pa);
  rate_->setValue(stimulus.rate_hz);
  weight_->setValue(stimulus.weight);
}

command::Stimulate StimulusForm::stimulus() const {
  command::Stimulate stimulus{target_->currentText().toStdString(), duration_->value()};
  if (input_->currentIndex() == 0) {
    stimulus.current_pa = current_->value();
  } else {
    stimulus.rate_hz = rate_->value();
    stimulus.weight = weight_->value();
  }
  return stimulus;
}

}  // namespace spikehelm::ui

#include "ui/workspaces/experiment/value_slider.h"

#include <QEvent>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>
#include <cmath>

#include "ui/store/rounding.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/number_box.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kLargestValue = 1e12, kMostSteps = 80;
constexpr int kDecimals = 9, kLeastLabel = 60, kLabelWidth = 82, kWidestLabel = 128, kBoxWidth = 84;

}  // namespace

double SliderRange::nearest(double value) const {
  return QString::number(std::round(value / step) * step, 'g', 12).toDouble();
}

SliderRange rangeAbout(const ParameterInfo& parameter) {
  const double size = std::abs(parameter.value);
  const double reach = size > 0 ? 2 * size : parameter.unit == "nS" ? 10 : 1;
  double low = parameter.value - reach, high = parameter.value + reach;
  if (parameter.unit == "mV") {
    low = parameter.value - 20;
    high = parameter.value + 20;
  } else if (parameter.low >= 0) {
    low = 0;
    high = size > 0 ? 3 * size : 10;
  } else if (parameter.unit == "pA") {
    high = std::max(400.0, 2 * size);
    low = -high;
  }
  const double step = niceAbove((high - low) / kMostSteps);
  return {std::ceil(std::max(low, parameter.low) / step) * step,
          std::floor(std::min(high, parameter.high) / step) * step, step};
}

ValueSlider::ValueSlider(const QString& name, const QString& unit, const QString& help, SliderRange range,
                         Form form)
    : name_(name),
      range_(range),
      label_(new TextLine),
      slider_(new QSlider(Qt::Horizontal, this)),
      box_(new NumberBox(name + " value", help, unit)),
      reset_(new QToolButton(this)) {
  nameControl(slider_, name, help);
  slider_->setRange(0, qRound(std::clamp((range.high - range.low) / range.step, 0.0, 2 * kMostSteps)));
  slider_->setPageStep(2);
  slider_->setMinimumWidth(40);
  box_->setDecimals(kDecimals);
  box_->setRange(-kLargestValue, kLargestValue);
  box_->setSingleStep(range.step);
  box_->setFixedWidth(kBoxWidth);
  for (QWidget* control : std::initializer_list<QWidget*>{slider_, box_}) {
    control->setFocusPolicy(Qt::StrongFocus);
    control->installEventFilter(this);
  }
  nameControl(reset_, "Reset " + name, "Gives the model's value back.");
  reset_->setText("↺");
  reset_->setFixedSize(20, 20);
  QSizePolicy keeps_room = reset_->sizePolicy();
  keeps_room.setRetainSizeWhenHidden(true);
  reset_->setSizePolicy(keeps_room);
  reset_->hide();
  label_->setText(name);

  if (form == Form::wide) {
    setLayout(makeColumn({makeRow({{label_, 1}, box_, reset_}, 3), slider_}, 1));
    connectControls();
    return;
  }
  label_->setMinimumWidth(kLeastLabel);
  if (form == Form::narrow) {
    setLayout(makeRow({{label_, 1000}, {slider_, 1}, box_, reset_}, 3));
    connectControls();
    return;
  }
  slider_->hide();
  label_->setText("New " + name);
  QPushButton* assign = makeButton("Set now", "Set " + name, help);
  connect(assign, &QPushButton::clicked, this, [this] { on_change(box_->value(), false); });
  setLayout(makeRow({{label_, 1}, assign, box_, reset_}, 3));
}

// It leaves room for the dot of an edited value.
int ValueSlider::labelWidthNeeded() const {
  if (slider_->isHidden()) return kLabelWidth;  // such a label takes the slider's room
  return std::clamp(label_->fontMetrics().horizontalAdvance("● " + name_) + 2, kLabelWidth, kWidestLabel);
}

// In a narrow panel the label gives way.
void ValueSlider::setLabelWidth(int width) {
  if (!slider_->isHidden()) label_->setMaximumWidth(width);
}

void ValueSlider::connectControls() {
  const auto moved = [this] {
    const double value = range_.nearest(range_.low + slider_->sliderPosition() * range_.step);
    box_->showValue(value);
    on_change(value, slider_->isSliderDown());
  };
  // A click on the handle alone must not move an exact value to the nearest step.
  const auto was_dragged = std::make_shared<bool>();
  connect(slider_, &QSlider::valueChanged, this, [=, this] {
    *was_dragged = slider_->isSliderDown();
    moved();
  });
  connect(slider_, &QSlider::sliderReleased, this, [=] {
    if (std::exchange(*was_dragged, false)) moved();
  });
  connect(box_, &QDoubleSpinBox::valueChanged, this, [this](double value) {
    showProposal(value);
    on_change(value, false);
  });
  connect(reset_, &QToolButton::clicked, this, [this] { on_reset(); });
}

void ValueSlider::moveSlider(double value) {
  const QSignalBlocker quiet(slider_);
  slider_->setValue(qRound(std::clamp((value - range_.low) / range_.step, 0.0, 2 * kMostSteps)));
}

void ValueSlider::showProposal(double value) {
  moveSlider(value);
  box_->showValue(value);
}

void ValueSlider::showValue(const Value& value) {
  label_->setText(value.edited ? "● " + name_ : name_, value.edited ? theme().accent : theme().text);
  reset_->setVisible(value.edited);
  if (slider_->isSliderDown() || box_->isBeingTyped()) return;
  moveSlider(value.mean);
  box_->showValue(value.mean, value.varies ? "varies" : value.members == 0 ? "none" : "");
}

// The wheel scrolls the list of values, and must not change one on its way.
bool ValueSlider::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::Wheel) return false;
  event->ignore();
  return true;
}

}  // namespace spikehelm::ui::experiment

#include "ui/widgets/number_box.h"

#include <QLineEdit>

#include "ui/widgets/controls.h"

namespace spikehelm::ui {

NumberBox::NumberBox(const QString& name, const QString& help, const QString& unit)
    : unit_(unit.isEmpty() ? unit : ' ' + unit) {
  nameControl(this, name, help);
  setLocale(QLocale::c());
  setKeyboardTracking(false);
  setSuffix(unit_);
  connect(this, &QDoubleSpinBox::valueChanged, this, [this](double value) { showValue(value); });
  connect(this, &QDoubleSpinBox::editingFinished, this, [this] { lineEdit()->setModified(false); });
}

void NumberBox::showValue(double value, const QString& words) {
  if (value == shown_ && words == words_) return;
  const QSignalBlocker quiet(this);
  shown_ = value;
  words_ = words;
  setValue(value);
  setSuffix(words.isEmpty() ? unit_ : QString());
}

bool NumberBox::isBeingTyped() const { return hasFocus() && lineEdit()->isModified(); }

QString NumberBox::textFromValue(double value) const {
  if (!words_.isEmpty()) return words_;
  return QString::number(QString::number(value, 'g', 7).toDouble(), 'f', QLocale::FloatingPointShortest);
}

// Merely leaving the box must not round its value to the digits on show.
double NumberBox::valueFromText(const QString& text) const {
  return text == textFromValue(value()) + suffix() ? value() : QDoubleSpinBox::valueFromText(text);
}

QValidator::State NumberBox::validate(QString& text, int& position) const {
  if (words_.isEmpty() || !words_.startsWith(text)) return QDoubleSpinBox::validate(text, position);
  return text == words_ ? QValidator::Acceptable : QValidator::Intermediate;
}

}  // namespace spikehelm::ui

#pragma once

#include <QDoubleSpinBox>

namespace spikehelm::ui {

// Shows 50 as "50" and 0.125 as "0.125", to seven digits. It reports a typed number only when the user has
// finished it.
class NumberBox : public QDoubleSpinBox {
 public:
  NumberBox(const QString& name, const QString& help, const QString& unit);

  // Sends no signal. Any words stand in place of the number until that changes.
  void showValue(double value, const QString& words = {});
  bool isBeingTyped() const;

 private:
  QString textFromValue(double value) const override;
  double valueFromText(const QString& text) const override;
  QValidator::State validate(QString& text, int& position) const override;

  QString unit_, words_;
  double shown_ = 0;
};

}  // namespace spikehelm::ui

#include "ui/widgets/controls.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QMessageBox>
#include <QPushButton>
#include <cmath>

#include "engine/protocol/verbs.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

void nameWidget(QWidget* widget, QString name, const QString& help) {
  name.remove('&');
  widget->setObjectName(name);
  widget->setAccessibleName(name);
  if (help.isEmpty()) return;
  widget->setAccessibleDescription(help);
  widget->setToolTip(asTooltip(help));
}

void nameControl(QWidget* control, const QString& name, const QString& help) {
  nameWidget(control, name, help);
  control->setFont(font(Type::body));
}

QPushButton* makeButton(const QString& label, const QString& name, const QString& help) {
  auto* button = new QPushButton(label);
  nameControl(button, name, help);
  button->setFixedWidth(button->fontMetrics().horizontalAdvance(label) + 20);
  return button;
}

QComboBox* makeChoice(const QString& name, const QString& help) {
  auto* box = new QComboBox;
  nameControl(box, name, help);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  return box;
}

QLabel* makeLabel(const QString& words) {
  auto* label = new QLabel(words);
  label->setFont(font(Type::body));
  return label;
}

void followSchema(QDoubleSpinBox* box, const char* verb, const char* argument, int decimals) {
  const Argument& schema = find_verb(verb).argument(argument);
  box->setDecimals(decimals);
  // The box would round a small lower limit down to 0.
  box->setRange(schema.low < 0 ? schema.low : std::max(schema.low, std::pow(10, -decimals)), schema.high);
  if (!schema.default_value.empty()) box->setValue(text(schema.default_value).toDouble());
}

void followSchema(QComboBox* box, const char* verb, const char* argument, const QString& prefix) {
  const Argument& schema = find_verb(verb).argument(argument);
  for (const std::string& choice : schema.choices) box->addItem(prefix + text(choice), text(choice));
  box->setCurrentIndex(std::max(0, box->findData(text(schema.default_value))));
}

void showProblem(QWidget& window, const QString& title, const QString& words) {
  auto* box = new QMessageBox(QMessageBox::Warning, title, words, QMessageBox::Close, &window);
  nameWidget(box, "Error");
  box->setTextFormat(Qt::PlainText);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
}

void showListDialog(QWidget& window, const QString& title, QWidget* list, QSize size) {
  auto* dialog = new QDialog(&window);
  dialog->setWindowTitle(title);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(list);
  column->addWidget(buttons);
  dialog->resize(size);
  dialog->show();
}

}  // namespace spikehelm::ui

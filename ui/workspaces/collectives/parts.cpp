#include "ui/workspaces/collectives/parts.h"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>

#include "ui/store/wording.h"

namespace spikehelm::ui {

void introduce(QWidget* control, const QString& name, const QString& help) {
  control->setObjectName(name);
  control->setAccessibleName(name);
  if (!help.isEmpty()) control->setToolTip(asTooltip(help));
  control->setFont(font(Type::body));
}

QPushButton* makeAction(const QString& name, const QString& help, const std::function<void()>& action) {
  auto* button = new QPushButton(name);
  introduce(button, name, help);
  QObject::connect(button, &QPushButton::clicked, button, action);
  return button;
}

QComboBox* makeList(const QString& name, const QString& help) {
  auto* box = new QComboBox;
  introduce(box, name, help);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  return box;
}

QLabel* makeParagraph(const QString& name, Type type, bool bold) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setFont(font(type, bold));
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  return label;
}

void say(QLabel* paragraph, const QString& words, const QColor& color) {
  static const QRegularExpression kBeforeUnitOrAroundMinus(
      R"((?<=\d) (?=µs|ms|[KMG]i?B|byte)| (?=− )|(?<= −) )");
  paragraph->setText(QString(words).replace(kBeforeUnitOrAroundMinus, QChar(QChar::Nbsp)));
  paragraph->setVisible(!words.isEmpty());
  if (paragraph->palette().color(QPalette::WindowText) == color) return;
  QPalette palette = paragraph->palette();
  palette.setColor(QPalette::WindowText, color);
  paragraph->setPalette(palette);
}

}  // namespace spikehelm::ui

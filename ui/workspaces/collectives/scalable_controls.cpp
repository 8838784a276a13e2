#include "ui/workspaces/collectives/scalable_controls.h"

#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QTabBar>

namespace spikehelm::ui {

QPushButton* makeAction(const QString& name, const QString& help, const std::function<void()>& action) {
  auto* button = new QPushButton(name);
  nameControl(button, name, help);
  QObject::connect(button, &QPushButton::clicked, button, action);
  return button;
}

QTabBar* makeTabs(const QString& name) {
  auto* tabs = new QTabBar;
  nameControl(tabs, name);
  tabs->setDrawBase(false);
  tabs->setUsesScrollButtons(false);
  return tabs;
}

QLabel* makeParagraph(const QString& name, Type type, bool bold) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setFont(font(type, bold));
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  return label;
}

void setParagraph(QLabel* paragraph, const QString& words, const QColor& color) {
  static const QRegularExpression kBeforeUnitOrAroundMinus(
      R"((?<=\d) (?=ns|µs|ms|[KMG]i?B|byte)| (?=− )|(?<= −) )");
  paragraph->setText(QString(words).replace(kBeforeUnitOrAroundMinus, QChar(QChar::Nbsp)));
  paragraph->setVisible(!words.isEmpty());
  if (paragraph->palette().color(QPalette::WindowText) == color) return;
  QPalette palette = paragraph->palette();
  palette.setColor(QPalette::WindowText, color);
  paragraph->setPalette(palette);
}

}  // namespace spikehelm::ui

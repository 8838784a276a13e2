// The small widgets of this workspace. None has a fixed size, so all follow the presenter's large text.
#pragma once

#include <functional>

#include "ui/plot/theme.h"

class QComboBox;
class QLabel;
class QPushButton;
class QWidget;

namespace spikehelm::ui {

void introduce(QWidget* control, const QString& name, const QString& help = {});
QPushButton* makeAction(const QString& name, const QString& help, const std::function<void()>& action);
QComboBox* makeList(const QString& name, const QString& help);
QLabel* makeParagraph(const QString& name, Type type = Type::control, bool bold = false);

// Hides a paragraph that has no words. No line breaks before a unit.
void say(QLabel* paragraph, const QString& words, const QColor& color = theme().text);

}  // namespace spikehelm::ui

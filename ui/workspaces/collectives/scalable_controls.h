// The buttons, tabs and paragraphs of this workspace. None has a fixed size, so all grow with the text in
// presenter mode.
#pragma once

#include <functional>

#include "ui/widgets/controls.h"

class QTabBar;

namespace spikehelm::ui {

QPushButton* makeAction(const QString& name, const QString& help, const std::function<void()>& action);
QTabBar* makeTabs(const QString& name);
QLabel* makeParagraph(const QString& name, Type type = Type::control, bool bold = false);

// Hides a paragraph that has no words. No line breaks before a unit.
void setParagraph(QLabel* paragraph, const QString& words, const QColor& color = theme().text);

}  // namespace spikehelm::ui

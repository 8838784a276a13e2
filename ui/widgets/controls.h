// Small controls and lines of text. Each has a name, by which screen readers and tests find it.
#pragma once

#include "ui/plot/theme.h"

class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QPushButton;
class QSize;
class QWidget;

namespace spikehelm::ui {

// A & in the name marks a shortcut, and is left out. `help` becomes the tooltip.
void nameWidget(QWidget* widget, QString name, const QString& help = {});
void nameControl(QWidget* control, const QString& name,
                 const QString& help = {});  // with a panel's smaller font

QPushButton* makeButton(const QString& label, const QString& name, const QString& help);  // of a fixed width
QComboBox* makeChoice(const QString& name, const QString& help);
QLabel* makeLabel(const QString& words);

// These give a control the range or the choices of a command's argument, and its default if it has one.
void followSchema(QDoubleSpinBox* box, const char* verb, const char* argument, int decimals);
void followSchema(QComboBox* box, const char* verb, const char* argument, const QString& prefix = {});

// Shows a warning in plain text, and returns at once.
void showProblem(QWidget& window, const QString& title, const QString& words);

// Shows something to read, with a Close button, and returns at once.
void showListDialog(QWidget& window, const QString& title, QWidget* list, QSize size);

}  // namespace spikehelm::ui

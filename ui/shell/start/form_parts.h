// Small parts that the dialogs for starting share.
#pragma once

#include <QString>
#include <functional>

#include "ui/widgets/controls.h"

class QDialog;
class QFormLayout;
class QLineEdit;

namespace spikehelm::ui {

void addField(QFormLayout* form, const QString& label, QWidget* field, const QString& help);

// A path with a Browse button. `filter` is a file dialog's, or empty to choose a folder. Returns the row.
QWidget* addPathField(QFormLayout* form, const QString& label, QLineEdit* field, const QString& filter,
                      const QString& help);

// Cancel, and `accept` as the default button.
QWidget* makeDialogButtons(QDialog* dialog, QPushButton* accept);

// Opens a file dialog, and returns at once.
void choosePath(QWidget* parent, const QString& title, const QString& filter, const QString& start,
                const std::function<void(const QString&)>& chosen);

// The dark theme's fields are made for panels, and would vanish against a dialog's background.
void lightenFields(const QWidget& dialog);

QLabel* makeWords(const QString& name);  // plain text that wraps and can be copied
void setWords(QLabel* label, const QString& words, const QColor& color);

}  // namespace spikehelm::ui

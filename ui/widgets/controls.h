// Small controls for a panel, each with its accessible name.
#pragma once

#include <QString>

class QComboBox;
class QPushButton;
class QWidget;

namespace spikehelm::ui {

class Session;

void nameControl(QWidget* control, const QString& name, const QString& help);
QPushButton* makeButton(const QString& label, const QString& name, const QString& help);
QComboBox* makeChoice(const QString& name, const QString& help);

void toggleRank(Session& session, uint32_t rank);

}  // namespace spikehelm::ui

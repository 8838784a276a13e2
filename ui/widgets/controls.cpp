#include "ui/widgets/controls.h"

#include <QComboBox>
#include <QPushButton>

#include "ui/plot/theme.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

void nameControl(QWidget* control, const QString& name, const QString& help) {
  control->setObjectName(name);
  control->setAccessibleName(name);
  control->setToolTip(asTooltip(help));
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
  return box;
}

void toggleRank(Session& session, uint32_t rank) {
  Focus focus = session.focus();
  focus.rank = focus.rank == rank ? std::nullopt : std::optional(rank);
  session.setFocus(focus);
}

}  // namespace spikehelm::ui

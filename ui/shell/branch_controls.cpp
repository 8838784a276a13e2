#include "ui/shell/branch_controls.h"

#include <QMessageBox>
#include <QPushButton>

#include "ui/store/branching.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"

namespace spikehelm::ui {

QWidget* makeBranchButton(Session& session) {
  QPushButton* button = makeButton("Branch from here", "Branch from here", {});
  button->hide();
  QObject::connect(button, &QPushButton::clicked, &session, [&session] {
    if (const std::optional<double> fork_ms = session.branching().forkAtCursor())
      session.branching().branchAt(*fork_ms);
  });
  QObject::connect(&session, &Session::stateChanged, button, [&session, button] {
    const std::optional<double> fork_ms = session.branching().forkAtCursor();
    button->setVisible(fork_ms.has_value());
    if (fork_ms) button->setToolTip(asTooltip(session.branching().explain(*fork_ms)));
  });
  return button;
}

void askWhereToAct(QWidget& window, Session& session) {
  using Answer = Branching::Answer;
  const Branching& branching = session.branching();
  const double fork_ms = branching.heldForkMs();
  auto* box =
      new QMessageBox(QMessageBox::NoIcon, "The cursor is in the past",
                      QString("The cursor is in the past. Where should “%1” act?\n\nIf you branch: %2")
                          .arg(text(branching.held().front()), branching.explain(fork_ms)),
                      QMessageBox::Cancel, &window);
  nameWidget(box, "Where to act");
  box->setTextFormat(Qt::PlainText);
  box->setAttribute(Qt::WA_DeleteOnClose);
  QPushButton* there = box->addButton("&Branch at " + formatModelTime(fork_ms), QMessageBox::AcceptRole);
  QPushButton* now = box->addButton("Act &now", QMessageBox::AcceptRole);
  nameWidget(there, "Branch and act");
  nameWidget(now, "Act now");
  nameWidget(box->button(QMessageBox::Cancel), "Do not act");
  box->setDefaultButton(there);
  QObject::connect(box, &QDialog::finished, &session, [&session, box, there, now] {
    session.branching().answer(box->clickedButton() == there ? Answer::branch
                               : box->clickedButton() == now ? Answer::now
                                                             : Answer::cancel);
  });
  box->open();
}

}  // namespace spikehelm::ui

#include "ui/shell/start/waiting_controls.h"

#include <QAction>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include "ui/shell/start/form_parts.h"
#include "ui/widgets/layouts.h"

namespace spikehelm::ui {
namespace {

constexpr int kBarSteps = 1000;

}  // namespace

WaitingControls::WaitingControls(const std::function<void()>& cancel)
    : waiting_(new QWidget), idle_(new QWidget), words_(makeWords("Stage")), bar_(new QProgressBar) {
  auto* button = new QPushButton("&Cancel");
  cancel_ = button;
  nameWidget(button, "Cancel start", "Stops waiting, and ends an engine that this window started.");
  connect(button, &QPushButton::clicked, this, cancel);
  words_->setAlignment(Qt::AlignCenter);
  nameWidget(bar_, "Construction");
  bar_->setTextVisible(false);
  bar_->setFixedSize(420, 10);

  auto* progress = new QVBoxLayout(waiting_);
  progress->setSpacing(14);
  progress->addWidget(words_);
  progress->addWidget(bar_, 0, Qt::AlignHCenter);
  progress->addWidget(button, 0, Qt::AlignHCenter);
  setLayout(makeColumn({waiting_, idle_}));
  showIdle();
}

void WaitingControls::offer(const QList<QAction*>& actions) {
  auto* row = new QHBoxLayout;
  row->addStretch();
  for (QAction* action : actions) {
    auto* button = new QPushButton(action->text().remove('&'));
    nameWidget(button, action->objectName() + " button", action->shortcut().toString());
    button->setAccessibleName(action->objectName());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    row->addWidget(button);
  }
  row->addStretch();
  auto* column = new QVBoxLayout(idle_);
  column->setSpacing(14);
  column->addLayout(row);
  column->addWidget(
      new QLabel("Or drop a model, a run folder, a recording, a checkpoint or a connection file here."), 0,
      Qt::AlignHCenter);
}

void WaitingControls::showWaiting(const QString& words, std::optional<double> share, bool can_cancel) {
  words_->setText(words);
  bar_->setMaximum(share ? kBarSteps : 0);
  bar_->setValue(qRound(kBarSteps * share.value_or(0)));
  cancel_->setVisible(can_cancel);
  idle_->hide();
  waiting_->show();
}

void WaitingControls::showIdle() {
  waiting_->hide();
  idle_->show();
}

}  // namespace spikehelm::ui

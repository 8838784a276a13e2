#include "ui/shell/replay/command_log.h"

#include <QScrollBar>
#include <QTreeWidget>

#include "ui/plot/theme.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"

namespace spikehelm::ui {
namespace {

enum Column { kTime, kWho, kCommand, kStatus, kOutcome };

constexpr int kMostEntries = 2000;
constexpr qsizetype kLongestText = 1000;

// A list that asks for few rows, as it takes its room from the plots.
class ShortList : public QTreeWidget {
 public:
  QSize sizeHint() const override { return {600, 120}; }
};

QTreeWidgetItem* entryFor(const Outcome& outcome) {
  auto* entry = new QTreeWidgetItem({formatModelTime(outcome.time_ms), text(outcome.origin),
                                     text(outcome.command), outcome.applied ? "applied" : "refused",
                                     outcome.applied ? describe(outcome) : text(outcome.reason)});
  for (const int column : {kWho, kCommand, kOutcome}) {
    const QString words = entry->text(column).left(kLongestText).simplified();
    entry->setText(column, words);
    entry->setToolTip(column, asTooltip(words));
  }
  entry->setTextAlignment(kTime, Qt::AlignRight | Qt::AlignVCenter);
  entry->setData(kTime, Qt::UserRole, outcome.time_ms);
  if (!outcome.applied) entry->setFont(kStatus, font(Type::body, true));
  return entry;
}

}  // namespace

CommandLog::CommandLog(Session& session)
    : QDockWidget("Command log"), session_(session), entries_(new ShortList) {
  setObjectName("Command log dock");
  setAccessibleName("Command log");
  nameWidget(entries_, "Commands");
  entries_->setFont(ui::font(Type::body));
  entries_->setHeaderLabels({"Model time", "Who", "Command", "Status", "Outcome"});
  entries_->setRootIsDecorated(false);
  entries_->setUniformRowHeights(true);
  entries_->setAlternatingRowColors(true);
  entries_->setColumnWidth(kTime, 110);
  entries_->setColumnWidth(kWho, 100);
  entries_->setColumnWidth(kCommand, 290);
  entries_->setColumnWidth(kStatus, 70);
  setWidget(entries_);

  connect(entries_, &QTreeWidget::itemClicked, this, &CommandLog::goTo);
  connect(entries_, &QTreeWidget::itemActivated, this, &CommandLog::goTo);
  connect(&session_, &Session::began, this, &CommandLog::restart);
  connect(&session_, &Session::stateChanged, this, &CommandLog::takeNewEntries);
}

void CommandLog::showEvent(QShowEvent* event) {
  QDockWidget::showEvent(event);
  takeNewEntries();
}

void CommandLog::restart() {
  entries_->clear();
  taken_ = {};
}

void CommandLog::takeNewEntries() {
  if (!isVisible() || session_.history() == nullptr) return;
  QList<QTreeWidgetItem*> fresh;
  for (const Outcome* outcome : taken_.takeNew(*session_.history())) {
    if (!isQuery(*outcome)) fresh << entryFor(*outcome);
  }
  if (fresh.isEmpty()) return;
  const QScrollBar* scroll = entries_->verticalScrollBar();
  const bool follows = scroll->value() == scroll->maximum();
  entries_->addTopLevelItems(fresh);
  while (entries_->topLevelItemCount() > kMostEntries) delete entries_->takeTopLevelItem(0);
  if (follows) entries_->scrollToBottom();
}

void CommandLog::goTo(const QTreeWidgetItem* entry) {
  session_.seek(entry->data(kTime, Qt::UserRole).toDouble());
}

}  // namespace spikehelm::ui

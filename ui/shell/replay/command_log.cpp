#include "ui/shell/replay/command_log.h"

#include <QDockWidget>
#include <QScrollBar>
#include <QTreeWidget>

#include "ui/plot/theme.h"
#include "ui/store/outcome_cursor.h"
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

class CommandLog : public QDockWidget {
 public:
  explicit CommandLog(Session& session)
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

    const auto goTo = [this](const QTreeWidgetItem* entry) {
      session_.seek(entry->data(kTime, Qt::UserRole).toDouble());
    };
    connect(entries_, &QTreeWidget::itemClicked, this, goTo);
    connect(entries_, &QTreeWidget::itemActivated, this, goTo);
    connect(&session_, &Session::began, this, [this] {
      entries_->clear();
      taken_ = {};
    });
    connect(&session_, &Session::stateChanged, this, &CommandLog::takeNewEntries);
  }

 private:
  void showEvent(QShowEvent* event) override {
    QDockWidget::showEvent(event);
    takeNewEntries();
  }

  void takeNewEntries() {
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

  Session& session_;
  QTreeWidget* entries_;
  OutcomeCursor taken_;
};

}  // namespace

QDockWidget* makeCommandLog(Session& session) { return new CommandLog(session); }

}  // namespace spikehelm::ui

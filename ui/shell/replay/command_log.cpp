#include "ui/shell/replay/command_log.h"

#include <QDockWidget>
#include <QScrollBar>
#include <QTreeWidget>

#include "engine/protocol/trial_sets.h"
#include "ui/plot/theme.h"
#include "ui/store/outcome_cursor.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"

namespace spikehelm::ui {
namespace {

enum Column { kTime, kWho, kCommand, kStatus, kOutcome };

constexpr int kMostEntries = 2000, kMostTrialsShown = 200;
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

// The entries from a rewind's time on belong to its branch.
void markUndone(QTreeWidgetItem& parent, const Outcome& rewind) {
  const QString branch = QString("branch %1").arg(detailsOf(rewind)["branch"].toInteger());
  for (int row = 0; row < parent.childCount(); ++row) {
    QTreeWidgetItem& entry = *parent.child(row);
    markUndone(entry, rewind);
    if (entry.data(kTime, Qt::UserRole).toDouble() < rewind.time_ms || entry.text(kStatus) != "applied")
      continue;
    entry.setText(kStatus, branch);
    QFont italic = font(Type::body);
    italic.setItalic(true);
    for (int column = 0; column < entry.columnCount(); ++column) entry.setFont(column, italic);
  }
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
    entries_->setIndentation(14);
    entries_->setUniformRowHeights(true);
    entries_->setAlternatingRowColors(true);
    entries_->setColumnWidth(kTime, 130);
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
    const std::vector<const Outcome*> fresh = taken_.takeNew(*session_.history());
    if (fresh.empty()) return;
    const QScrollBar* scroll = entries_->verticalScrollBar();
    const bool follows = scroll->value() == scroll->maximum();
    for (const Outcome* outcome : fresh) {
      if (!isQuery(*outcome)) addEntry(*outcome);
    }
    while (entries_->topLevelItemCount() > kMostEntries) delete entries_->takeTopLevelItem(0);
    if (follows) entries_->scrollToBottom();
  }

  // Trials are folded away under the entry of their set, as there may be thousands.
  void addEntry(const Outcome& outcome) {
    if (const std::optional<Command> command = applied_command(outcome); command && command->is("rewind"))
      markUndone(*entries_->invisibleRootItem(), outcome);
    QTreeWidgetItem* entry = entryFor(outcome);
    const std::optional<TrialNumber> number = trial_of(outcome);
    for (int row = entries_->topLevelItemCount() - 1; number && row >= 0; --row) {
      QTreeWidgetItem* set = entries_->topLevelItem(row);
      if (set->data(kCommand, Qt::UserRole).toULongLong() != number->set) continue;
      if (set->childCount() == kMostTrialsShown) delete set->takeChild(0);
      return set->addChild(entry);
    }
    entry->setData(kCommand, Qt::UserRole, detailsOf(outcome)["trial_set"].toInteger());
    entries_->addTopLevelItem(entry);
  }

  Session& session_;
  QTreeWidget* entries_;
  OutcomeCursor taken_;
};

}  // namespace

QDockWidget* makeCommandLog(Session& session) { return new CommandLog(session); }

}  // namespace spikehelm::ui

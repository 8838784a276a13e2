#pragma once

#include <QDockWidget>

#include "ui/store/outcome_cursor.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace spikehelm::ui {

class Session;

// Who did what, when, and what came of it. Choosing an entry moves the cursor to its time.
class CommandLog : public QDockWidget {
 public:
  explicit CommandLog(Session& session);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void restart();
  void takeNewEntries();
  void goTo(const QTreeWidgetItem* entry);

  Session& session_;
  QTreeWidget* entries_;
  OutcomeCursor taken_;
};

}  // namespace spikehelm::ui

#pragma once

#include <QTreeWidget>

#include "ui/plot/table.h"

namespace spikehelm::ui {

// Shows a Table, which can be saved as it is. A column whose heading ends in "(%)" has bars behind its
// numbers.
class TextTable : public QTreeWidget {
 public:
  // The column `widest` takes the spare room.
  TextTable(const QString& name, const QStringList& columns, int widest);

  void setRows(std::vector<QVariantList> rows, const QString& if_empty);
  const Table& table() const { return table_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Table table_;
  QString if_empty_;
};

}  // namespace spikehelm::ui

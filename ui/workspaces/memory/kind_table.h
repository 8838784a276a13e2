#pragma once

#include <QWidget>
#include <vector>

#include "ui/store/memory_use.h"

class QGridLayout;

namespace spikehelm::ui {

class TextLine;

// Bytes by kind on host and device. It is also the key to the bars' colours.
class KindTable : public QWidget {
 public:
  KindTable();

  void setDevice(const QString& heading);  // empty hides the column
  void setUse(const MemoryUse& use);

 private:
  struct Row {
    TextLine *host, *device;
  };

  void addRow(const QString& name, const QString& meaning, const QColor& color);

  QGridLayout* grid_;
  std::vector<Row> rows_;  // the headings, the kinds, their sum, and resident memory
};

}  // namespace spikehelm::ui

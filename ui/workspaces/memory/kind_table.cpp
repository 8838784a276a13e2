#include "ui/workspaces/memory/kind_table.h"

#include <QGridLayout>
#include <QPainter>

#include "ui/store/memory_wording.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/memory/kinds.h"

namespace spikehelm::ui {
namespace {

class Swatch : public QWidget {
 public:
  explicit Swatch(const QColor& color) : color_(color) { setFixedSize(12, 12); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override { QPainter(this).fillRect(rect(), themed(color_)); }

 private:
  QColor color_;
};

}  // namespace

KindTable::KindTable() : grid_(new QGridLayout(this)) {
  grid_->setContentsMargins(0, 0, 4, 0);
  grid_->setHorizontalSpacing(8);
  grid_->setVerticalSpacing(0);
  addRow({}, {}, Qt::transparent);
  for (const MemoryKind& kind : kMemoryKinds) addRow(kind.name, kind.meaning, kind.color);
  addRow("Network", "the sum of these four", Qt::transparent);
  addRow("Resident", "with the program and MPI", theme().line);
  rows_.front().host->setText("Host", theme().muted);
}

void KindTable::addRow(const QString& name, const QString& meaning, const QColor& color) {
  const int row = static_cast<int>(rows_.size());
  TextLine* title = TextLine::caption(name, Type::control, true);
  title->reserve("Synapses");
  grid_->addWidget(new Swatch(color), row, 0);
  grid_->addWidget(title, row, 1);
  grid_->addWidget(TextLine::caption(meaning, Type::body), row, 2);
  grid_->setRowStretch(row, 1);

  const auto addFigure = [&](const QString& place, int column) {
    auto* figure = new TextLine(name + " on " + place, Type::control, false, Qt::AlignRight);
    figure->reserve("1000 MiB ");
    grid_->addWidget(figure, row, column);
    return figure;
  };
  rows_.push_back({addFigure("host", 3), addFigure("device", 4)});
}

void KindTable::setDevice(const QString& heading) {
  rows_.front().device->setText(heading, theme().muted);
  for (const Row& row : rows_) row.device->setVisible(!heading.isEmpty());
}

void KindTable::setUse(const MemoryUse& use) {
  auto row = rows_.begin() + 1;
  const auto fill = [&](const QString& host, const QString& device) {
    row->host->setText(host);
    row->device->setText(device);
    ++row;
  };
  for (const MemoryKind& kind : kMemoryKinds) {
    fill(formatBytes(use.host.*kind.bytes), formatBytes(use.device.*kind.bytes));
  }
  fill(formatBytes(use.host.total()), formatBytes(use.device.total()));
  fill(formatBytes(use.resident), "–");
}

}  // namespace spikehelm::ui

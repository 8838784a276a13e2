#include "ui/workspaces/calls/text_table.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {
namespace {

class RoomyCells : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return QStyledItemDelegate::sizeHint(option, index) + QSize(16, 4);
  }
};

class ShareBars : public RoomyCells {
 public:
  using RoomyCells::RoomyCells;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QRectF bar = option.rect.adjusted(2, 2, -2, -2);
    bar.setWidth(bar.width() * std::clamp(index.data(Qt::UserRole).toDouble() / 100, 0.0, 1.0));
    QColor color = theme().accent;
    color.setAlpha(90);
    QStyledItemDelegate::paint(painter, option, index);
    painter->fillRect(bar, color);
  }
};

}  // namespace

TextTable::TextTable(const QString& name, const QStringList& columns, int widest) : table_{columns} {
  nameControl(this, name);
  setHeaderLabels(columns);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAlternatingRowColors(true);
  setSelectionMode(NoSelection);
  setTextElideMode(Qt::ElideMiddle);
  setFrameShape(NoFrame);
  setItemDelegate(new RoomyCells(this));
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  header()->setSectionResizeMode(widest, QHeaderView::Stretch);
  for (int column = 0; column < columns.size(); ++column) {
    if (columns[column].endsWith("(%)")) setItemDelegateForColumn(column, new ShareBars(this));
  }
  offerTable(this, [this] { return table_; });
}

// The items stay, so that a live table keeps its place.
void TextTable::setRows(std::vector<QVariantList> rows, const QString& if_empty) {
  if (rows == table_.rows && if_empty == if_empty_) return;
  table_.rows = std::move(rows);
  if_empty_ = if_empty;
  const int count = static_cast<int>(table_.rows.size());
  while (topLevelItemCount() > count) delete topLevelItem(count);
  for (int row = 0; row < count; ++row) {
    QTreeWidgetItem* item = row < topLevelItemCount() ? topLevelItem(row) : new QTreeWidgetItem(this);
    for (int column = 0; column < columnCount(); ++column) {
      const QVariant& cell = table_.rows[row][column];
      const bool is_text = cell.typeId() == QMetaType::QString || !cell.isValid();
      const bool is_share = table_.columns[column].endsWith("(%)");
      item->setText(column, is_text    ? cell.toString()
                            : is_share ? QString::number(cell.toDouble(), 'f', 1)
                                       : formatValue(cell.toDouble()));
      item->setData(column, Qt::UserRole, cell);
      item->setTextAlignment(column, (is_text ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
      if (!is_text) headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
      if (is_text) item->setToolTip(column, asTooltip(cell.toString()));
    }
  }
  viewport()->update();
}

void TextTable::paintEvent(QPaintEvent* event) {
  QTreeWidget::paintEvent(event);
  if (!table_.rows.empty()) return;
  QPainter painter(viewport());
  painter.setPen(theme().muted);
  painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, if_empty_);
}

}  // namespace spikehelm::ui

#include "ui/widgets/setting_table.h"

#include <QGridLayout>
#include <QPainter>
#include <QPushButton>

#include "ui/store/wording.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {

SettingTable::SettingTable(Session& session, std::string Frame::*setting, const char* verb,
                           const std::vector<Heading>& headings)
    : session_(session), setting_(setting), verb_(verb), grid_(new QGridLayout(this)) {
  for (const Heading& heading : headings) {
    TextLine* title = TextLine::caption(heading.title, Type::body, true, heading.alignment);
    TextLine* source = TextLine::caption(heading.source, Type::tick, false, heading.alignment);
    for (TextLine* line : {title, source}) {
      line->setFixedHeight(line->fontMetrics().height());
      if (!title->text().isEmpty()) line->setToolTip(asTooltip(heading.help));
    }
    grid_->addLayout(stacked(title, source), 0, columns_);
    grid_->setColumnStretch(columns_++, heading.stretch);
  }
}

QLayout* SettingTable::stacked(QWidget* upper, QWidget* lower) {
  return makeColumn({spacer(), upper, lower, spacer()}, 0);
}

int SettingTable::addRow(const char* value, QPushButton* button) {
  rows_.emplace_back(value, button);
  const auto row = static_cast<int>(rows_.size());
  button->setFocusPolicy(Qt::TabFocus);
  connect(button, &QPushButton::clicked, this,
          [this, value] { session_.request(fmt::format("{} {}", verb_, value)); });
  grid_->addWidget(button, row, columns_);
  grid_->setRowStretch(row, 1);
  return row;
}

void SettingTable::refreshButtons() {
  const int marked = std::exchange(row_in_use_, 0);
  for (int row = 1; row <= std::ssize(rows_); ++row) {
    const auto& [value, button] = rows_[row - 1];
    if (isInUse(value)) row_in_use_ = row;
    button->setText(isInUse(value) ? "In use" : switchLabel(value));
    button->setEnabled(!isInUse(value) && session_.canSteer());
  }
  if (marked != row_in_use_) update();
}

void SettingTable::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  for (int row = 1; row <= std::ssize(rows_); ++row) {
    const QRect cell = grid_->cellRect(row, 0);
    const int height = row == row_in_use_ ? cell.height() + grid_->verticalSpacing() : 1;
    painter.fillRect(0, cell.top() - 1, width(), height, theme().control);
  }
}

}  // namespace spikehelm::ui

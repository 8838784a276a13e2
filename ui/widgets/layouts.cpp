#include "ui/widgets/layouts.h"

#include <QWidget>

namespace spikehelm::ui {

QBoxLayout* makeRow(std::initializer_list<LayoutItem> items, int spacing, QMargins margins) {
  auto* box = new QBoxLayout(QBoxLayout::LeftToRight);
  box->setSpacing(spacing);
  box->setContentsMargins(margins);
  for (const auto& [widget, layout, stretch] : items) {
    if (widget != nullptr) box->addWidget(widget, stretch);
    if (layout != nullptr) box->addLayout(layout, stretch);
    if (widget == nullptr && layout == nullptr) box->addStretch(stretch);
  }
  return box;
}

QBoxLayout* makeColumn(std::initializer_list<LayoutItem> items, int spacing, QMargins margins) {
  QBoxLayout* box = makeRow(items, spacing, margins);
  box->setDirection(QBoxLayout::TopToBottom);
  return box;
}

QWidget* widgetWith(QLayout* layout) {
  auto* widget = new QWidget;
  widget->setLayout(layout);
  return widget;
}

}  // namespace spikehelm::ui

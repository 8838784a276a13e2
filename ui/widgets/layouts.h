// Rows and columns of widgets. Unlike Qt's, they have no margins unless those are given.
#pragma once

#include <QBoxLayout>

namespace spikehelm::ui {

// A widget, a nested layout or empty room, with its share of the spare room.
struct LayoutItem {
  LayoutItem(QWidget* part, int share = 0) : widget(part), stretch(share) {}
  LayoutItem(QLayout* part, int share = 0) : layout(part), stretch(share) {}
  explicit LayoutItem(int share) : stretch(share) {}

  QWidget* widget = nullptr;
  QLayout* layout = nullptr;
  int stretch;
};

inline LayoutItem spacer(int share = 0) { return LayoutItem(share); }

// A spacing of -1 is that of the enclosing layout, or of the style.
QBoxLayout* makeRow(std::initializer_list<LayoutItem> items, int spacing = -1, QMargins margins = {});
QBoxLayout* makeColumn(std::initializer_list<LayoutItem> items, int spacing = -1, QMargins margins = {});

QWidget* widgetWith(QLayout* layout);

}  // namespace spikehelm::ui

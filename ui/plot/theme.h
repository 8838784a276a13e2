// Every colour and type size of the window, apart from the colour maps.
#pragma once

#include <QColor>
#include <QFont>

namespace spikehelm::ui {

struct Theme {
  QColor window, panel, well;  // backgrounds: behind the panels, of a panel, of a plot without data
  QColor control, line;
  QColor text, muted;
  QColor accent, good, warning, problem;
};

enum class Look { dark, light };

const Theme& theme();
Look look();

// A colour that was taken from either theme, as the present one has it. Other colours stay as they are.
QColor themed(const QColor& color);

// The same, darkened if need be, so that a thin line of it shows on a light panel.
QColor legible(const QColor& color);

// One of `count` colours that tell ranks apart. Neighbours differ in lightness too, and all bear black text.
QColor rankColor(uint32_t rank, uint32_t count);

enum class Type { tick = 11, body = 12, control = 13, title = 14, heading = 20, figure = 32 };  // pixels

QFont font(Type type, bool bold = false);

void applyTheme(Look chosen = Look::dark);  // to the whole application, at any time

}  // namespace spikehelm::ui

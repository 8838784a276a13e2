#include "ui/theme.h"

#include <QApplication>
#include <QPalette>

namespace spikehelm::ui {

const Theme& theme() {
  static const Theme kDark{.window = 0x0e1117,
                           .panel = 0x181d27,
                           .well = 0x11151c,
                           .control = 0x28303f,
                           .line = 0x3a4457,
                           .text = 0xe7ebf2,
                           .muted = 0x9ba7ba,
                           .accent = 0x6cb8f0,
                           .good = 0x5fd3b0,
                           .warning = 0xf5b942,
                           .problem = 0xff8a70};
  return kDark;
}

QColor rankColor(uint32_t rank, uint32_t count) {
  return QColor::fromHslF(0.85F * rank / std::max(count, 2U), 0.75F, rank % 2 == 0 ? 0.64F : 0.78F);
}

QFont font(Type type, bool bold) {
  QFont result = QApplication::font();
  result.setPixelSize(static_cast<int>(type));
  result.setBold(bold);
  result.setStyleStrategy(QFont::NoSubpixelAntialias);  // coloured fringes would end up in saved pictures
  return result;
}

void applyTheme() {
  const Theme& colors = theme();
  QApplication::setStyle("Fusion");
  QApplication::setFont(font(Type::control));
  QPalette palette(colors.panel, colors.window);  // Fusion lightens a button's colour
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(role, colors.text);
    palette.setColor(QPalette::Disabled, role, colors.muted.darker(125));
  }
  palette.setColor(QPalette::Base, colors.well);
  palette.setColor(QPalette::Highlight, colors.accent);
  palette.setColor(QPalette::HighlightedText, colors.window);
  QApplication::setPalette(palette);
  qApp->setStyleSheet(QString(R"(
      QToolBar, QStatusBar { background: %1; border: none; }
      QToolBar { padding: 5px 6px; spacing: 5px; }
      QToolBar::separator { background: %3; width: 1px; margin: 5px 4px; }
      QStatusBar::item { border: none; }
      QToolBar > QToolButton { background: %2; border: 1px solid %2; border-radius: 4px; padding: 3px 5px; }
      QToolBar > QToolButton:hover, QToolBar > QToolButton:focus { border-color: %5; }
      QToolBar > QToolButton:pressed { background: %3; }
      QToolBar > QToolButton:disabled { background: %1; }
      QToolBar > QToolButton::menu-indicator { image: none; }
      QTabBar::tab { background: %1; color: %4; padding: 3px 10px; margin-right: 3px; border-radius: 4px;
                     border: 1px solid %1; }
      QTabBar::tab:hover, QTabBar::tab:focus { border-color: %5; }
      QTabBar::tab:selected { background: %5; color: %1; }
      QPushButton[answer="true"] { background: %2; color: %4; border: 2px solid %2; border-radius: 4px;
                                   padding: 4px 8px; text-align: left; }
      QPushButton[answer="true"]:hover, QPushButton[answer="true"]:focus { border-color: %5; }
      QPushButton[answer="true"]:checked { background: %5; color: %1; }
      QMenu { background: %1; border: 1px solid %3; }
      QToolTip { background: %1; color: %4; border: 1px solid %3; padding: 4px; })")
                          .arg(colors.panel.name(), colors.control.name(), colors.line.name(),
                               colors.text.name(), colors.accent.name()));
}

}  // namespace spikehelm::ui

#include "ui/plot/theme.h"

#include <QApplication>
#include <QPalette>
#include <QWidget>
#include <array>

namespace spikehelm::ui {
namespace {

Look present_look = Look::dark;

// No colour is in both themes, so themed() can tell which theme a colour came from.
const Theme& themeOf(Look which) {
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
  static const Theme kLight{.window = 0xe8ebf0,
                            .panel = 0xfefefe,
                            .well = 0xf2f3f5,
                            .control = 0xdbe0e8,
                            .line = 0xb0b8c6,
                            .text = 0x161b24,
                            .muted = 0x535e70,
                            .accent = 0x0a62b0,
                            .good = 0x00745a,
                            .warning = 0x9a5700,
                            .problem = 0xb8271c};
  return which == Look::dark ? kDark : kLight;
}

// A widget with a palette of its own does not follow the application's.
void recolorOwnPalettes() {
  for (QWidget* widget : QApplication::allWidgets()) {
    if (!widget->testAttribute(Qt::WA_SetPalette)) continue;
    QPalette palette = widget->palette();
    for (const auto role : {QPalette::WindowText, QPalette::Window}) {
      if (themed(palette.color(role)) != palette.color(role))
        palette.setColor(role, themed(palette.color(role)));
    }
    widget->setPalette(palette);
  }
}

}  // namespace

const Theme& theme() { return themeOf(present_look); }

Look look() { return present_look; }

QColor themed(const QColor& color) {
  constexpr std::array kRoles = {&Theme::window, &Theme::panel,   &Theme::well,   &Theme::control,
                                 &Theme::line,   &Theme::text,    &Theme::muted,  &Theme::accent,
                                 &Theme::good,   &Theme::warning, &Theme::problem};
  const Theme& other = themeOf(present_look == Look::dark ? Look::light : Look::dark);
  for (const auto role : kRoles) {
    if (other.*role == color) return theme().*role;
  }
  return color;
}

QColor legible(const QColor& color) {
  // Against white, this luminance has the contrast of 3 to 1 that WCAG asks of graphics, with some to spare.
  constexpr double kLightest = 0.26, kGamma = 2.2;
  const QColor own = themed(color);
  const double luminance = 0.2126 * std::pow(own.redF(), kGamma) + 0.7152 * std::pow(own.greenF(), kGamma) +
                           0.0722 * std::pow(own.blueF(), kGamma);
  if (present_look == Look::dark || luminance <= kLightest) return own;
  return own.darker(qCeil(100 * std::pow(luminance / kLightest, 1 / kGamma)));
}

QColor rankColor(uint32_t rank, uint32_t count) {
  // Okabe and Ito's colours, which stay apart without red-green vision, with a lighter blue.
  constexpr std::array<QRgb, 8> kFew = {0xe69f00, 0x56b4e9, 0x009e73, 0xf0e442,
                                        0x5a8fdc, 0xd55e00, 0xcc79a7, 0xbbbbbb};
  if (count <= kFew.size() && rank < count) return kFew.at(rank);
  return QColor::fromHslF(0.85F * rank / std::max(count, 2U), 0.75F, rank % 2 == 0 ? 0.64F : 0.78F);
}

QFont font(Type type, bool bold) {
  QFont result = QApplication::font();
  result.setPixelSize(static_cast<int>(type));
  result.setBold(bold);
  result.setStyleStrategy(QFont::NoSubpixelAntialias);  // coloured fringes would end up in saved pictures
  return result;
}

void applyTheme(Look chosen) {
  present_look = chosen;
  const Theme& colors = theme();
  if (qApp->styleSheet().isEmpty()) {
    QApplication::setStyle("Fusion");
    QApplication::setFont(font(Type::control));
  }
  QPalette palette(colors.panel, colors.window);  // Fusion lightens a button's colour
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(role, colors.text);
    palette.setColor(QPalette::Disabled, role, colors.muted.lighter(chosen == Look::dark ? 80 : 140));
  }
  palette.setColor(QPalette::Base, colors.well);
  palette.setColor(QPalette::Highlight, colors.accent);
  palette.setColor(QPalette::HighlightedText, colors.window);
  palette.setColor(QPalette::AlternateBase, colors.panel);
  palette.setColor(QPalette::PlaceholderText, colors.muted);
  palette.setColor(QPalette::Link, colors.accent);
  qApp->setStyleSheet({});  // a style sheet holds on to the palettes that it found
  QApplication::setPalette(palette);
  palette.setColor(QPalette::Window, colors.muted);  // the style derives a box's outline from it
  QApplication::setPalette(palette, "QCheckBox");
  QApplication::setPalette(palette, "QTreeView");
  recolorOwnPalettes();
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
      QToolButton[quiet="true"] { background: transparent; color: %6; border: 1px solid transparent;
                                  border-radius: 4px; }
      QToolButton[quiet="true"]:hover, QToolButton[quiet="true"]:focus { border-color: %5; color: %4; }
      QToolButton[quiet="true"]::menu-indicator { image: none; }
      QMainWindow::separator { background: %7; width: 8px; height: 8px; }
      QMainWindow::separator:hover { background: %3; }
      QMenuBar { background: %7; border: none; padding: 4px 2px; }
      QMenuBar::item { background: transparent; padding: 3px 7px; border-radius: 4px; }
      QMenuBar::item:selected { background: %2; }
      QMenu { background: %1; border: 1px solid %3; }
      QMenu::item:selected { background: %5; color: %1; }
      QToolTip { background: %1; color: %4; border: 1px solid %3; padding: 4px; })")
                          .arg(colors.panel.name(), colors.control.name(), colors.line.name(),
                               colors.text.name(), colors.accent.name(), colors.muted.name(),
                               colors.window.name()));
}

}  // namespace spikehelm::ui

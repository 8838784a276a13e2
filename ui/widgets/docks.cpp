#include "ui/widgets/docks.h"

#include <QAction>
#include <QDockWidget>
#include <QMouseEvent>
#include <QPainter>
#include <ranges>

#include "ui/store/preferences.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {
namespace {

constexpr const char* kName = "Panels";
constexpr int kGap = 8;  // as the style sheet has it
constexpr int kLeastPanelWidth = 200;

// A dock that is dragged by its panel's header.
class Dock : public QDockWidget {
 public:
  explicit Dock(Panel* panel) : QDockWidget(figureName(*panel)) {
    setObjectName("Dock of " + windowTitle());
    setAccessibleName(windowTitle());
    setAllowedAreas(Qt::LeftDockWidgetArea);
    panel->layout()->removeWidget(panel->header());
    setTitleBarWidget(panel->header());
    panel->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setWidget(panel);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(isFloating() ? QPen(theme().line, 3) : QPen(Qt::NoPen));
    painter.setBrush(theme().panel);
    painter.drawRoundedRect(rect(), 6, 6);
  }
};

QDockWidget* firstDock(const Arrangement& part) {
  return part.panel != nullptr ? static_cast<QDockWidget*>(part.panel->parentWidget())
                               : firstDock(part.parts.front());
}

int lengthOf(QSize size, Qt::Orientation direction) {
  return direction == Qt::Horizontal ? size.width() : size.height();
}

}  // namespace

Arrangement across(std::vector<Arrangement> parts, int share) {
  return {nullptr, share, Qt::Horizontal, std::move(parts)};
}

Arrangement down(std::vector<Arrangement> parts, int share) {
  return {nullptr, share, Qt::Vertical, std::move(parts)};
}

void dockPanels(QWidget* workspace, Arrangement usual, QWidget* strip) {
  QBoxLayout* column = makeColumn({{new DockArea(std::move(usual)), 1}}, kGap);
  if (strip != nullptr) column->insertWidget(0, strip);
  workspace->setLayout(column);
}

DockArea::DockArea(Arrangement usual) : usual_(std::move(usual)) {
  nameWidget(this, kName);
  setWindowFlags(Qt::Widget);
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  setContextMenuPolicy(Qt::NoContextMenu);
  addDocks(usual_);
  arrangeAsUsual();
}

DockArea* DockArea::in(const QWidget& workspace) {
  for (QMainWindow* area : workspace.findChildren<QMainWindow*>(kName)) {
    if (area->isVisibleTo(&workspace)) return dynamic_cast<DockArea*>(area);
  }
  return nullptr;
}

void DockArea::addDocks(const Arrangement& part) {
  for (const Arrangement& each : part.parts) addDocks(each);
  if (part.panel == nullptr) return;
  auto* dock = new Dock(part.panel);
  part.panel->setMinimumWidth(std::max(kLeastPanelWidth, part.panel->minimumSizeHint().width()));
  docks_ << dock;
  connect(dock, &QDockWidget::topLevelChanged, this, [this] { changed_ = true; });
  connect(dock->toggleViewAction(), &QAction::triggered, this, [this] { changed_ = true; });
}

void DockArea::split(const Arrangement& part) {
  for (size_t i = 1; i < part.parts.size(); ++i)
    splitDockWidget(firstDock(part.parts[i - 1]), firstDock(part.parts[i]), part.direction);
  for (const Arrangement& each : part.parts) split(each);
}

void DockArea::arrangeAsUsual() {
  for (QDockWidget* dock : docks_) {
    dock->setFloating(false);
    removeDockWidget(dock);
  }
  addDockWidget(Qt::LeftDockWidgetArea, firstDock(usual_));
  split(usual_);
  for (QDockWidget* dock : docks_) dock->show();
  put_away_.clear();
  changed_ = false;
}

void DockArea::shareOut(const Arrangement& part, QSize room) {
  if (part.panel != nullptr) {
    for (const Qt::Orientation direction : {Qt::Horizontal, Qt::Vertical})
      resizeDocks({firstDock(part)}, {std::max(1, lengthOf(room, direction))}, direction);
    return;
  }
  // A hidden panel leaves its share to its neighbours.
  auto shown = part.parts | std::views::filter([](const Arrangement& each) {
                 return each.panel == nullptr || !firstDock(each)->isHidden();
               });
  // A share of 0 asks for the room that the panel needs.
  const auto needed = [&](const Arrangement& each) {
    return each.share > 0 ? 0 : lengthOf(firstDock(each)->sizeHint(), part.direction);
  };
  int shares = 0, free = lengthOf(room, part.direction) + kGap;
  for (const Arrangement& each : shown) {
    shares += each.share;
    free -= kGap + needed(each);
  }
  for (const Arrangement& each : shown) {
    (part.direction == Qt::Horizontal ? room.rwidth() : room.rheight()) =
        needed(each) + free * each.share / std::max(shares, 1);
    shareOut(each, room);
  }
}

// A workspace may have several pages, so the first panel's name tells them apart. A page whose panels depend
// on the run also names its variant.
QString DockArea::key() const {
  return "layout/" + figureId(*firstDock(usual_)->widget()) +
         parentWidget()->property("layout variant").toString();
}

void DockArea::resetLayout() {
  arrangeAsUsual();
  shareOut(usual_, size());
  writePreference(key(), {});
}

void DockArea::restoreLayout() {
  const QByteArray state = readPreference(key()).toByteArray();
  if (state.isEmpty()) return;
  changed_ = restoreState(state);
  if (!changed_) resetLayout();
}

void DockArea::followWorkspace(bool shown) {
  for (QDockWidget* dock : std::exchange(put_away_, {})) dock->show();
  if (shown) return;
  if (changed_) writePreference(key(), saveState());
  for (QDockWidget* dock : docks_) {
    if (!dock->isFloating() || dock->isHidden()) continue;
    put_away_ << dock;
    dock->hide();
  }
}

bool DockArea::event(QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::MouseButtonPress && childAt(static_cast<QMouseEvent*>(event)->pos()) == nullptr)
    changed_ = true;  // a press on the gap between two docks starts to resize them
  const bool handled = QMainWindow::event(event);
  if (type == QEvent::Show && !std::exchange(restored_, true)) restoreLayout();
  if (type == QEvent::Show || type == QEvent::Hide) followWorkspace(type == QEvent::Show);
  if ((type == QEvent::Show || type == QEvent::Resize) && !changed_) {
    shareOut(usual_, size());
    layout()->activate();
  }
  return handled;
}

}  // namespace spikehelm::ui

#include "ui/widgets/workspace.h"

#include <cmath>
#include <ranges>

#include "ui/store/session.h"
#include "ui/widgets/canvas.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {
namespace {

// Sets the size of all text and figures within a widget, as a multiple of the size that they were made with.
void magnify(QWidget& root, double factor) {
  constexpr const char* kUsualSize = "usualPixelSize";
  constexpr const char* kUsualWidth = "usualFixedWidth";
  const QList<QWidget*> widgets = root.findChildren<QWidget*>();
  // All are noted before any changes, as a child may inherit its font.
  for (QWidget* widget : widgets) {
    if (!widget->property(kUsualSize).isValid())
      widget->setProperty(kUsualSize, widget->fontInfo().pixelSize());
    if (!widget->property(kUsualWidth).isValid() && widget->minimumWidth() == widget->maximumWidth())
      widget->setProperty(kUsualWidth, widget->width());
  }
  for (QWidget* widget : widgets) {
    QFont larger = widget->font();
    larger.setPixelSize(qRound(factor * widget->property(kUsualSize).toInt()));
    widget->setFont(larger);
    if (const QVariant width = widget->property(kUsualWidth); width.isValid())
      widget->setFixedWidth(qRound(factor * width.toInt()));
    if (auto* line = dynamic_cast<TextLine*>(widget)) line->setFixedHeight(line->fontMetrics().height() + 2);
    if (auto* canvas = dynamic_cast<Canvas*>(widget)) canvas->setMagnification(factor);
  }
}

}  // namespace

Workspace::Workspace(Session& session, std::vector<const char*> columns)
    : session_(session), columns_(std::move(columns)) {
  connect(&session_, &Session::began, this, &Workspace::showRun);
  connect(&session_, &Session::viewsChanged, this, &Workspace::refreshIfShown);
}

bool Workspace::hasItsColumns(bool but_the_machine) const {
  return std::ranges::all_of(columns_, [&](std::string_view names) {
    const auto is_there = [&](auto name) { return session_.hasColumn({name.begin(), name.end()}); };
    return std::ranges::any_of(std::views::split(names, '|'), is_there) ||
           (but_the_machine && names != "is_program");
  });
}

void Workspace::setPresenting(bool presenting) {
  presenting_ = presenting;
  suitTextToRoom();
  emit presentingChanged(presenting);
}

void Workspace::resizeEvent(QResizeEvent* /*event*/) { suitTextToRoom(); }

void Workspace::suitTextToRoom() {
  const double wanted =
      presenting_ ? std::max(std::floor(8 * magnificationIn(window()->size())) / 8, 1.0) : 1;
  if (std::exchange(magnification_, wanted) != wanted) magnify(*this, wanted);
}

void Workspace::showEvent(QShowEvent* /*event*/) { refreshIfShown(); }

void Workspace::refreshIfShown() {
  if (isVisible() && session_.latest() != nullptr && hasItsColumns()) refresh();
}

}  // namespace spikehelm::ui

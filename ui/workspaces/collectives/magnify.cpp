#include "ui/workspaces/collectives/magnify.h"

#include <QVariant>

#include "ui/widgets/canvas.h"
#include "ui/widgets/panel.h"

namespace spikehelm::ui {

void magnify(QWidget& root, double factor) {
  constexpr const char* kUsualSize = "usualPixelSize";
  const QList<QWidget*> widgets = root.findChildren<QWidget*>();
  // All are noted before any changes, as a child may inherit its font.
  for (QWidget* widget : widgets) {
    if (!widget->property(kUsualSize).isValid())
      widget->setProperty(kUsualSize, widget->fontInfo().pixelSize());
  }
  for (QWidget* widget : widgets) {
    QFont larger = widget->font();
    larger.setPixelSize(qRound(factor * widget->property(kUsualSize).toInt()));
    widget->setFont(larger);
    if (auto* line = dynamic_cast<TextLine*>(widget)) line->setFixedHeight(line->fontMetrics().height() + 2);
    if (auto* canvas = dynamic_cast<Canvas*>(widget)) canvas->setMagnification(factor);
  }
}

}  // namespace spikehelm::ui

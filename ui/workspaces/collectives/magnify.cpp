#include "ui/workspaces/collectives/magnify.h"

#include <QVariant>

#include "ui/widgets/panel.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/collectives/round_view.h"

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
    if (auto* plot = dynamic_cast<PlotView*>(widget)) plot->setMagnification(factor);
    if (auto* rounds = dynamic_cast<RoundView*>(widget)) rounds->setMagnification(factor);
  }
}

}  // namespace spikehelm::ui

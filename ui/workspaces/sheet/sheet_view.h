#pragma once

#include <functional>

#include "engine/protocol/frame.h"
#include "ui/plot/mapping.h"
#include "ui/widgets/canvas.h"

namespace spikehelm::ui::sheet {

// A stimulus on the sheet. With a radius of 0 it covers all of it.
struct MarkedStimulus {
  QPointF centre;
  double radius = 0;
  QString label;
  bool has_ended = false;
};

// What is drawn over the rates.
struct Overlay {
  QString name;  // of the population
  std::vector<MarkedStimulus> stimuli;
  std::optional<QPointF> spot;  // if this is the sheet that the controls are about
  double radius = 0;            // of the disc that a click would stimulate; 0 if it would not
};

// The rates on one sheet, in its true proportions. A click or the arrow keys move the spot, and a click or
// Enter asks for a stimulus there.
class SheetView : public Canvas {
 public:
  SheetView();

  void setSheet(const SheetInfo& info, Plot map, Overlay overlay);
  const Plot& plot() const { return map_; }
  const Overlay& overlay() const { return overlay_; }
  Mapping mapping() const { return {map_, dataArea(map_, plotBounds())}; }

  std::function<void(QPointF spot, bool stimulates)> on_spot;

 private:
  void paint(QPainter& painter) override;
  QString describeAt(QPointF point) const override;
  void clickAt(QPointF point) override;
  void keyPressEvent(QKeyEvent* event) override;

  QRectF plotBounds() const;
  QPointF rounded(QPointF place) const;
  std::optional<QPointF> placeAt(QPointF point) const;
  void paintRing(QPainter& painter, QPointF centre, double radius, const QPen& pen) const;
  void paintStimulus(QPainter& painter, const MarkedStimulus& stimulus) const;
  void paintSpot(QPainter& painter, QPointF spot) const;

  SheetInfo info_;
  Plot map_;
  Overlay overlay_;
};

}  // namespace spikehelm::ui::sheet

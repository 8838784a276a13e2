#pragma once

#include <memory>
#include <optional>

#include "ui/widgets/canvas.h"
#include "ui/workspaces/machines/background_worker.h"
#include "ui/workspaces/machines/network_figure.h"

namespace spikehelm::ui {

// Shows a NetworkFigure, and the loads under the mouse. Its links are painted off the window's thread.
class NetworkView : public Canvas {
 public:
  NetworkView();

  void setFigure(std::shared_ptr<const NetworkFigure> figure);
  void setNote(const QString& note);  // in place of the figure
  const NetworkFigure* figure() const { return figure_.get(); }
  bool isDrawn() const { return !figure_ || (drawn_ && drawn_ == asked_); }

 protected:
  void paint(QPainter& painter) override;
  QString describeAt(QPointF point) const override;

 private:
  struct Drawing {
    std::shared_ptr<const NetworkFigure> figure;
    QRect bounds;
    double pixel_ratio = 1;
    QColor idle;

    bool operator==(const Drawing&) const = default;
  };

  void askForLinks();

  std::shared_ptr<const NetworkFigure> figure_;
  QString note_;
  std::optional<Drawing> asked_, drawn_;
  QImage links_;  // of drawn_
  BackgroundWorker worker_;
};

}  // namespace spikehelm::ui

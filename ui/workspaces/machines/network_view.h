#pragma once

#include <QWidget>
#include <memory>
#include <optional>

#include "ui/workspaces/machines/background.h"
#include "ui/workspaces/machines/network_figure.h"

namespace spikehelm::ui {

// Shows a NetworkFigure, and the loads under the mouse. Its links are painted off the window's thread.
class NetworkView : public QWidget {
 public:
  NetworkView();

  void setFigure(std::shared_ptr<const NetworkFigure> figure);
  void setNote(const QString& note);  // in place of the figure
  const NetworkFigure* figure() const { return figure_.get(); }
  bool isDrawn() const { return !figure_ || (drawn_ && drawn_ == asked_); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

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
  std::optional<QPointF> mouse_;
  Background background_;
};

}  // namespace spikehelm::ui

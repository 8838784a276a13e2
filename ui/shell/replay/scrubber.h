#pragma once

#include <QSlider>

namespace spikehelm::ui {

class Session;

// The whole run as a track, with the cursor, the part that the time axes show, and a tick for each command.
// It is a slider for the sake of the keyboard and screen readers; the mouse goes straight to a time.
class Scrubber : public QSlider {
 public:
  explicit Scrubber(Session& session);

  void refresh();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  QRectF track() const;
  double timeOf(double share) const;
  double shareOf(double time_ms) const;
  double timeAt(double x) const;
  double xOf(double time_ms) const;

  Session& session_;
};

}  // namespace spikehelm::ui

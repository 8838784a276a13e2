#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <functional>

#include "ui/plot/activity/layers.h"
#include "ui/scene/ball_view.h"

namespace spikehelm::ui::activity {

// Each area as a column of its layers, with pulses travelling along the strongest projections.
class ColumnView : public BallView {
 public:
  explicit ColumnView(std::function<void(Target)> pick);

  void setRun(const RunInfo& run, LayerTable table);
  void setRates(std::vector<double> by_population, const ColorScale& scale,
                std::optional<uint32_t> selected_area);
  void keepMoving();  // model time has passed; the pulses stop soon after the last call

  std::optional<Target> targetAt(QPointF point) const;
  bool hasPulses() const { return !isFlat() && !model().links.empty(); }
  QString remark() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void clickAt(QPointF point) override;

 private:
  // One population's part of a layer: right and down from the column's middle, in the column's radii.
  struct Slab {
    int kind = 0;
    QRectF box;
  };

  float tilt() const;
  QRectF onScreen(size_t column, const QRectF& box) const;
  std::optional<size_t> kindAt(size_t column, QPointF point) const;
  double rateAt(size_t column, size_t kind) const;  // NaN with no neurons, or no data

  std::vector<Corner> ballQuads() const override;
  void setBallUniforms(QuadRenderer& renderer, QSize pixels) const override;
  void paintFlatBall(QPainter& painter, size_t ball) const override;
  std::vector<Corner> linkQuads() const override;
  void setLinkUniforms(QuadRenderer& renderer) const override;
  void paintFlatLinks(QPainter& painter) const override;
  void paintOver(QPainter& painter) const override;
  QString describeBall(size_t ball) const override;

  std::function<void(Target)> pick_;
  RunInfo run_;
  LayerTable table_;
  std::vector<Slab> slabs_;  // from the bottom up
  std::vector<double> rates_;
  std::optional<uint32_t> selected_;
  double travelled_ = 0;  // in pulses
  QTimer next_picture_;
  QElapsedTimer since_picture_, since_progress_;
};

}  // namespace spikehelm::ui::activity

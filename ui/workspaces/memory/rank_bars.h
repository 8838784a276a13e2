#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/protocol/footprint.h"
#include "ui/plot/plot.h"
#include "ui/widgets/canvas.h"

namespace spikehelm::ui {

struct RankBar {
  Bytes bytes;
  uint64_t resident = 0;  // 0 where it is not measured

  uint64_t height() const { return std::max(bytes.total(), resident); }
};

// A stacked bar for each rank. Where bars would be too thin, one stands for the fullest of several ranks.
class RankBars : public Canvas {
 public:
  RankBars(const QString& name, std::function<void(uint32_t rank)> on_click);

  void setBars(const QString& title, std::vector<RankBar> bars, std::optional<uint32_t> selected);
  std::optional<uint32_t> rankAt(QPointF point) const;

 protected:
  void paint(QPainter& painter) override;
  QString describeAt(QPointF point) const override;
  void clickAt(QPointF point) override;

 private:
  QRectF area() const;
  uint32_t ranksPerColumn() const;
  uint32_t columns() const;
  QRectF cell(uint32_t column) const;
  uint32_t fullestIn(uint32_t column) const;
  Plot axes() const;
  void paintColumn(QPainter& painter, uint32_t column) const;

  std::function<void(uint32_t)> on_click_;
  QString title_;
  std::vector<RankBar> bars_;
  std::optional<uint32_t> selected_;
  double top_ = 1;  // bytes
};

}  // namespace spikehelm::ui

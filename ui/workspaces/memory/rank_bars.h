#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "engine/protocol/footprint.h"
#include "ui/plot/plot.h"
#include "ui/widgets/canvas.h"

namespace spikehelm::ui {

struct MemoryKind {
  const char *name, *meaning;
  uint64_t Bytes::*bytes;
  QRgb color;  // from Okabe and Ito's palette, which reads without colour vision
};

// The kinds of memory that the engine counts, from the bottom of a bar to its top.
inline constexpr std::array kMemoryKinds = {
    MemoryKind{"Synapses", "targets, weights and delays", &Bytes::synapses, 0x56b4e9},
    MemoryKind{"Index", "finds a spike's synapses", &Bytes::index, 0xe69f00},
    MemoryKind{"State", "the neurons' variables", &Bytes::state, 0x009e73},
    MemoryKind{"Buffers", "spikes and input on their way", &Bytes::buffers, 0xcc79a7}};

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

// The raster of a Plot.
#pragma once

#include "ui/plot/mapping.h"

namespace spikehelm::ui {

struct RasterRow {
  size_t band = 0;
  uint32_t neuron = 0;
};

void paintRaster(QPainter& painter, const Mapping& map);

// Rows can be thinner than a pixel, so a spike close to the point wins over the row right under it.
std::optional<RasterRow> rasterRowAt(const Mapping& map, QPointF point);

QString readRaster(const Mapping& map, QPointF point);

}  // namespace spikehelm::ui

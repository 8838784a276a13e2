#include "ui/plot/raster.h"

#include <QPainter>

#include "ui/plot/theme.h"

namespace spikehelm::ui {
namespace {

constexpr double kReach = 4;  // of the mouse, in pixels

QPointF placeOf(const Mapping& map, size_t band, const RasterBand::Spike& spike) {
  const RasterBand& rows = map.plot.raster[band];
  const uint32_t row = spike.neuron / rows.stride;
  return {map.x(spike.x), map.y(static_cast<double>(band) + (row + 0.5) / rows.rows)};
}

std::optional<size_t> bandAt(const Mapping& map, QPointF point) {
  if (!map.area.contains(point) || map.plot.raster.empty()) return std::nullopt;
  const auto bands = map.plot.raster.size();
  const size_t band =
      std::min(static_cast<size_t>((point.y() - map.area.top()) / map.area.height() * bands), bands - 1);
  return map.plot.raster[band].rows > 0 ? std::optional(band) : std::nullopt;
}

const RasterBand::Spike* spikeAt(const Mapping& map, size_t band, QPointF point) {
  const RasterBand::Spike* nearest = nullptr;
  double least = kReach;
  for (const RasterBand::Spike& spike : map.plot.raster[band].spikes) {
    const double distance = (placeOf(map, band, spike) - point).manhattanLength();
    if (distance > least) continue;
    nearest = &spike;
    least = distance;
  }
  return nearest;
}

}  // namespace

void paintRaster(QPainter& painter, const Mapping& map) {
  for (size_t i = 0; i < map.plot.raster.size(); ++i) {
    const RasterBand& band = map.plot.raster[i];
    const double top = map.y(static_cast<double>(i)), height = map.y(i + 1.0) - top;
    if (i > 0) painter.fillRect(QRectF(map.area.left(), top, map.area.width(), 1), theme().control);
    if (band.rows == 0) continue;
    const double row = height / band.rows;
    const QSizeF size(row >= 4 ? 1 : 2, std::clamp(0.9 * row, 2.0, 12.0));
    for (const auto& [neuron, color] : band.highlights) {
      QColor tint(color);
      tint.setAlpha(110);
      const double middle = placeOf(map, i, {map.plot.x.low, neuron}).y();
      painter.fillRect(QRectF(map.area.left(), middle - size.height() / 2, map.area.width(), size.height()),
                       tint);
    }
    const QColor color(band.color);
    for (const RasterBand::Spike& spike : band.spikes)
      painter.fillRect(QRectF(placeOf(map, i, spike) - QPointF(size.width(), size.height()) / 2, size),
                       color);
  }
}

std::optional<RasterRow> rasterRowAt(const Mapping& map, QPointF point) {
  const std::optional<size_t> band = bandAt(map, point);
  if (!band) return std::nullopt;
  if (const RasterBand::Spike* spike = spikeAt(map, *band, point)) return RasterRow{*band, spike->neuron};
  const RasterBand& rows = map.plot.raster[*band];
  const double top = map.y(static_cast<double>(*band));
  const double row = (point.y() - top) / (map.y(*band + 1.0) - top) * rows.rows;
  return RasterRow{*band, static_cast<uint32_t>(std::clamp(row, 0.0, rows.rows - 1.0)) * rows.stride};
}

QString readRaster(const Mapping& map, QPointF point) {
  const std::optional<RasterRow> row = rasterRowAt(map, point);
  if (!row) return {};
  const RasterBand& band = map.plot.raster[row->band];
  QString words = QString("%1, neuron %2").arg(band.name, QString::number(band.idOf(row->neuron)));
  if (const RasterBand::Spike* spike = spikeAt(map, row->band, point))
    words += QString("\nSpike at %1 %2").arg(QString::number(spike->x, 'g', 12), map.plot.x.quantity.unit);
  return words + '\n' + band.detail;
}

}  // namespace spikehelm::ui

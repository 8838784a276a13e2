#include "ui/plot/table.h"

#include <cmath>

#include "engine/base/csv.h"
#include "ui/plot/heatmap_rows.h"

namespace spikehelm::ui {
namespace {

QVariant placeOn(const Axis& axis, double value) {
  if (axis.categories.isEmpty()) return value;
  return axis.categories.value(static_cast<qsizetype>(std::floor(value)));
}

QString titleOf(const Axis& axis, const char* otherwise) {
  return axis.quantity.name.isEmpty() ? otherwise : axis.quantity.title();
}

QString endOf(const Axis& axis, const char* end) {
  return Quantity{(axis.quantity.name + ' ' + end).trimmed(), axis.quantity.unit}.title();
}

Table cellsOf(const Plot& plot, const Heatmap& heat) {
  const bool spans = plot.x.categories.isEmpty();
  const bool has_names = !plot.y.categories.isEmpty();
  Table table{has_names ? QStringList{titleOf(plot.y, "Row")}
                        : QStringList{endOf(plot.y, "from"), endOf(plot.y, "to")}};
  table.columns << (spans ? QStringList{endOf(plot.x, "from"), endOf(plot.x, "to")}
                          : QStringList{titleOf(plot.x, "Column")})
                << heat.quantity.title();
  for (int row = 0; row < heat.rows; ++row) {
    for (int column = 0; column < heat.columns; ++column) {
      const double from = heat.left + column * heat.column_width;
      QVariantList cells = has_names
                               ? QVariantList{placeOn(plot.y, row)}
                               : QVariantList{rowEdge(plot.y, heat, row + 1), rowEdge(plot.y, heat, row)};
      cells << placeOn(plot.x, from);
      if (spans) cells << from + heat.column_width;
      table.rows.push_back(cells << heat.at(row, column));
    }
  }
  return table;
}

Table pointsOf(const Plot& plot) {
  Table table{{"Series", titleOf(plot.x, "x"), titleOf(plot.y, "y")}};
  for (const Line& line : plot.lines) {
    for (const QPointF& point : line.points) {
      if (!std::isnan(point.y()))
        table.rows.push_back({line.name, placeOn(plot.x, point.x()), placeOn(plot.y, point.y())});
    }
  }
  return table;
}

Table barsOf(const Plot& plot) {
  const bool in_rows = !plot.y.categories.isEmpty();
  Table table{{"Kind", "Label", endOf(plot.x, "from"), endOf(plot.x, "to")}};
  table.columns << (in_rows ? QStringList{titleOf(plot.y, "Row")}
                            : QStringList{endOf(plot.y, "from"), endOf(plot.y, "to")})
                << "Detail";
  for (const Bar& bar : plot.bars) {
    const auto kind = std::ranges::find(plot.key, bar.color, &KeyEntry::color);
    QVariantList cells{kind != plot.key.end() ? kind->name : QString(), bar.label, bar.from, bar.to};
    if (in_rows) {
      cells << placeOn(plot.y, (bar.top + bar.bottom) / 2);
    } else {
      cells << std::min(bar.top, bar.bottom) << std::max(bar.top, bar.bottom);
    }
    table.rows.push_back(cells << bar.detail);
  }
  return table;
}

Table spikesOf(const Plot& plot) {
  Table table{{titleOf(plot.y, "Population"), "Neuron", titleOf(plot.x, "Time")}};
  for (const RasterBand& band : plot.raster) {
    for (const RasterBand::Spike& spike : band.spikes)
      table.rows.push_back({band.name, qulonglong{band.idOf(spike.neuron)}, spike.x});
  }
  return table;
}

// All text is quoted, so that a reader can tell an area that is called 46 from the number.
QString quoted(const QString& words) {
  const QString field = QString::fromStdString(csv_field(words.toStdString()));
  return field.startsWith('"') ? field : '"' + field + '"';
}

QString field(const QVariant& cell) {
  if (cell.typeId() == QMetaType::QString) return quoted(cell.toString());
  if (cell.typeId() != QMetaType::Double && cell.typeId() != QMetaType::Float) return cell.toString();
  return std::isfinite(cell.toDouble()) ? QString::number(cell.toDouble(), 'g', 12) : QString();
}

}  // namespace

Table tableOf(const Plot& plot) {
  if (!plot.note.isEmpty()) return {};
  if (plot.heatmap) return cellsOf(plot, *plot.heatmap);
  if (!plot.raster.empty()) return spikesOf(plot);
  Table points = pointsOf(plot);
  if (plot.bars.empty()) return points;
  return points.rows.empty() ? barsOf(plot) : joined({{"Bars", barsOf(plot)}, {"Lines", std::move(points)}});
}

Table joined(const std::vector<std::pair<QString, Table>>& named) {
  Table all{{"View"}};
  for (const auto& [name, table] : named) all.columns << table.columns;
  all.columns.removeDuplicates();
  for (const auto& [name, table] : named) {
    for (const QVariantList& cells : table.rows) {
      QVariantList& row = all.rows.emplace_back(all.columns.size());
      row[0] = name;
      for (qsizetype i = 0; i < cells.size(); ++i) row[all.columns.indexOf(table.columns[i])] = cells[i];
    }
  }
  return all;
}

QByteArray toCsv(const Table& table) {
  QByteArray csv;
  const auto addLine = [&csv](const auto& cells) {
    QStringList fields;
    for (const auto& cell : cells) fields << field(cell);
    csv += fields.join(',').toUtf8() + '\n';
  };
  addLine(table.columns);
  for (const QVariantList& row : table.rows) addLine(row);
  return csv;
}

}  // namespace spikehelm::ui

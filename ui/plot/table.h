// The data of a figure.
#pragma once

#include <QStringList>
#include <QVariantList>
#include <vector>

namespace spikehelm::ui {

struct Plot;

// A cell is a QString, a number, or invalid where there is no data.
struct Table {
  QStringList columns;
  std::vector<QVariantList> rows;
};

// A row for each cell of a heatmap, each spike of a raster, each point of a line and each bar.
Table tableOf(const Plot& plot);

// One below the other, with the columns of all. The first column says which one a row is from.
Table joined(const std::vector<std::pair<QString, Table>>& named);

// Text is quoted, and gets a leading apostrophe where a spreadsheet would take it for a formula.
QByteArray toCsv(const Table& table);

}  // namespace spikehelm::ui

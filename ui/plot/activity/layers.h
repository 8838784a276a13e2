// How a model's populations are arranged into areas and layers, and which of them the figures are about.
#pragma once

#include <QRgb>
#include <QStringList>
#include <optional>
#include <vector>

#include "engine/protocol/frame.h"

namespace spikehelm::ui::activity {

// Something that can be selected or stimulated.
struct Target {
  uint32_t area = 0;
  std::optional<uint32_t> population;
};

// A row for each area, and a column for each name that populations have within their areas, such as "4E".
struct LayerTable {
  QStringList areas, kinds;
  std::vector<std::optional<uint32_t>> cells;  // populations, row by row; empty where there are no neurons
  std::vector<std::vector<int>> layers;        // from the top, the kinds that differ only by a last E or I
  bool is_one_circuit = false;  // a few populations without areas or positions share the one row

  std::optional<uint32_t> at(size_t row, size_t kind) const { return cells[row * kinds.size() + kind]; }
  std::optional<Target> targetAt(const RunInfo& run, size_t row, std::optional<size_t> kind) const;
};

LayerTable layerTable(const RunInfo& run);

constexpr size_t kMostInScope = 16;

// The populations of the selected area. With none selected, all of a small model, or else the first area's.
struct Scope {
  std::optional<uint32_t> area;
  QString name;                       // of the area, or "the network"
  QString remark;                     // says so if populations are left out
  std::vector<uint32_t> populations;  // kMostInScope at most
  QStringList names;                  // theirs, within the area
};

Scope scopeOf(const RunInfo& run, std::optional<uint32_t> selected);

// The neurons of a population whose spikes the frames carry.
uint32_t sampledNeurons(const PopulationInfo& population);

// A colour for each population of a scope. All are legible on the present theme, and the first eight can be
// told apart without colour vision.
QRgb seriesColor(size_t index);

}  // namespace spikehelm::ui::activity

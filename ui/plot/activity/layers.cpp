#include "ui/plot/activity/layers.h"

#include <array>

#include "ui/plot/theme.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::activity {
namespace {

constexpr int kMostNamedKinds = 32;

QString nameInArea(const RunInfo& run, const PopulationInfo& population) {
  const QString name = text(population.name), prefix = text(run.areas[population.area].name) + '/';
  return name.startsWith(prefix) ? name.mid(prefix.size()) : name;
}

bool standsAlone(const RunInfo& run, const PopulationInfo& population) {
  return population.name == run.areas[population.area].name;
}

// Areas that share few names would give a table that is nearly empty, so their populations are numbered.
QStringList kindOfEach(const RunInfo& run, bool is_one_circuit) {
  QStringList named, numbered;
  std::vector<int> seen(run.areas.size());
  for (const PopulationInfo& population : run.populations) {
    named << (standsAlone(run, population) && !is_one_circuit ? "all" : nameInArea(run, population));
    numbered << QString("no. %1").arg(++seen[population.area]);
  }
  QStringList distinct = named;
  distinct.removeDuplicates();
  return distinct.size() <= kMostNamedKinds || run.areas.size() == 1 ? named : numbered;
}

std::vector<std::vector<int>> layersOf(const QStringList& kinds) {
  std::vector<std::vector<int>> layers;
  QStringList names;
  for (int kind = 0; kind < kinds.size(); ++kind) {
    const bool has_sign = kinds[kind].endsWith('E') || kinds[kind].endsWith('I');
    const QString name = has_sign ? kinds[kind].chopped(1) : kinds[kind];
    if (!names.contains(name)) names << name;
    layers.resize(names.size());
    layers[names.indexOf(name)].push_back(kind);
  }
  return layers;
}

}  // namespace

std::optional<Target> LayerTable::targetAt(const RunInfo& run, size_t row, std::optional<size_t> kind) const {
  if (const auto population = kind ? at(row, *kind) : std::nullopt)
    return Target{run.populations[*population].area, population};
  return is_one_circuit ? std::nullopt : std::optional(Target{static_cast<uint32_t>(row), {}});
}

LayerTable layerTable(const RunInfo& run) {
  LayerTable table;
  table.is_one_circuit =
      run.populations.size() <= kMostInScope && std::ranges::none_of(run.areas, &AreaInfo::has_position) &&
      std::ranges::all_of(run.populations, [&](const auto& p) { return standsAlone(run, p); });
  for (const AreaInfo& area : run.areas) table.areas << text(area.name);
  if (table.is_one_circuit) table.areas = QStringList{"Network"};
  const QStringList kinds = kindOfEach(run, table.is_one_circuit);
  table.kinds = kinds;
  table.kinds.removeDuplicates();
  table.layers = layersOf(table.kinds);
  table.cells.resize(table.areas.size() * table.kinds.size());
  for (uint32_t p = 0; p < run.populations.size(); ++p) {
    const size_t row = table.is_one_circuit ? 0 : run.populations[p].area;
    if (run.populations[p].neurons > 0)
      table.cells[row * table.kinds.size() + table.kinds.indexOf(kinds[p])] = p;
  }
  return table;
}

Scope scopeOf(const RunInfo& run, std::optional<uint32_t> selected) {
  Scope scope{.name = "the network"};
  if (selected && *selected < run.areas.size()) scope.area = selected;
  if (!scope.area && run.populations.size() > kMostInScope) scope.area = 0;
  if (scope.area) scope.name = text(run.areas[*scope.area].name);
  size_t count = 0;
  for (uint32_t p = 0; p < run.populations.size(); ++p) {
    const PopulationInfo& population = run.populations[p];
    if (population.neurons == 0 || (scope.area && population.area != *scope.area)) continue;
    if (++count > kMostInScope) continue;
    scope.populations.push_back(p);
    scope.names << (scope.area ? nameInArea(run, population) : text(population.name));
  }
  if (count > kMostInScope)
    scope.remark = QString(" (the first %1 of %2 populations)").arg(kMostInScope).arg(count);
  return scope;
}

uint32_t sampledNeurons(const PopulationInfo& population) {
  if (population.raster_stride == 0) return 0;
  constexpr uint64_t kMost = 4096;  // far above what an engine samples; a recording could claim anything
  return std::min(kMost, (population.neurons + population.raster_stride - 1) / population.raster_stride);
}

// Cool and warm colours alternate, as excitatory and inhibitory populations usually do.
QRgb seriesColor(size_t index) {
  constexpr std::array<QRgb, kMostInScope> kOnDark = {
      0x56b4e9, 0xf08a4b, 0x3fcf9f, 0xf0e442, 0xa99bff, 0xf08fbf, 0xdde6f0, 0xc49a6c,
      0x4a82f0, 0xf5564e, 0x7ff3ee, 0xffcfa3, 0x6aa83a, 0xd95fe0, 0x8793a3, 0xb9f27c};
  constexpr std::array<QRgb, kMostInScope> kOnLight = {
      0x0072b2, 0xd55e00, 0x00875f, 0x9a8400, 0x5b45c9, 0xc2408a, 0x2b3440, 0x855a2b,
      0x0b2a8a, 0xc8102e, 0x00565c, 0x6e1030, 0x3d7a00, 0xa21cc9, 0x6b7585, 0x4a4a00};
  return 0xff000000 | (look() == Look::dark ? kOnDark : kOnLight)[index % kOnDark.size()];
}

}  // namespace spikehelm::ui::activity

#include "ui/workspaces/load/placement_plots.h"

#include <map>

#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

// From Okabe and Ito's palette, which reads without colour vision.
constexpr QRgb kStays = 0x56b4e9, kMoves = 0xe69f00, kSelected = 0xf0e442, kAfter = 0x009e73;

uint32_t groupOf(const RunInfo& run, size_t tile) {
  const uint32_t population = run.tiles[tile].population;
  return groupingFor(run) == Grouping::areas ? run.populations[population].area : population;
}

std::optional<uint32_t> areaOf(const RunInfo& run, uint32_t group) {
  return groupingFor(run) == Grouping::areas ? std::optional(group) : std::nullopt;
}

Axis costAxis(double most_s) { return {{"Cost", "CPU ms per model second"}, 0, steadyTop(0, 1000 * most_s)}; }

// Tiles of one group that have one owner and one destination.
struct Piece {
  uint32_t group = 0, owner = 0, destination = 0;
  uint64_t tiles = 0, neurons = 0;
  double cost_s = 0, events = 0;

  void add(const PlacedTiles& placed, size_t tile) {
    *this = {groupOf(placed.run, tile),
             placed.tiles[tile].owner,
             placed.destination(tile),
             tiles + 1,
             neurons + placed.run.tiles[tile].neurons,
             cost_s + placed.tiles[tile].cost_s,
             events + placed.tiles[tile].events};
  }
};

Bar barOf(const PlacedTiles& placed, const Piece& piece, const QString& name, double from) {
  const bool moves = piece.destination != piece.owner;
  Bar bar{
      .from = from, .to = from + 1000 * piece.cost_s, .label = name, .area = areaOf(placed.run, piece.group)};
  bar.color = moves ? kMoves : bar.area && bar.area == placed.selected_area ? kSelected : kStays;
  bar.detail =
      QString("%1 on rank %2: %3 of %4 neurons\n%5 CPU ms and %6 synaptic events per model second")
          .arg(name, QString::number(piece.owner), formatCount(piece.tiles, "tile"),
               formatValue(piece.neurons), formatValue(1000 * piece.cost_s), formatValue(piece.events));
  if (moves) bar.detail += QString("\nWould move to rank %1").arg(piece.destination);
  return bar;
}

std::vector<KeyEntry> keyOf(const PlacedTiles& placed) {
  std::vector<KeyEntry> key;
  if (!placed.preview.empty()) key = {{"stays", kStays}, {"would move", kMoves}};
  if (placed.selected_area && *placed.selected_area < placed.run.areas.size())
    key.push_back({text(placed.run.areas[*placed.selected_area].name), kSelected});
  return key;
}

}  // namespace

std::vector<double> PlacedTiles::costByRank() const {
  std::vector<double> costs(run.ranks);
  for (const TileSample& tile : tiles) costs[tile.owner] += tile.cost_s;
  return costs;
}

std::vector<uint32_t> PlacedTiles::groupsOn(uint32_t rank) const {
  std::map<uint32_t, double> costs;
  for (size_t tile = 0; tile < tiles.size(); ++tile) {
    if (tiles[tile].owner == rank) costs[groupOf(run, tile)] += tiles[tile].cost_s;
  }
  std::vector<uint32_t> groups;
  groups.reserve(costs.size());
  for (const auto& [group, cost] : costs) groups.push_back(group);
  std::ranges::stable_sort(groups, std::greater(), [&](uint32_t group) { return costs[group]; });
  return groups;
}

Plot placementPlot(const PlacedTiles& placed, const Page& ranks) {
  std::map<std::tuple<uint32_t, bool, uint32_t, uint32_t>, Piece> pieces;  // what would move comes last
  std::vector<double> after_s(placed.run.ranks);
  for (size_t tile = 0; tile < placed.tiles.size(); ++tile) {
    const uint32_t owner = placed.tiles[tile].owner;
    const uint32_t destination = placed.destination(tile);
    after_s[destination] += placed.tiles[tile].cost_s;
    if (ranks.rowOf(owner))
      pieces[{owner, destination != owner, groupOf(placed.run, tile), destination}].add(placed, tile);
  }
  Plot plot{.x = costAxis(std::max(std::ranges::max(placed.costByRank()), std::ranges::max(after_s))),
            .y = Axis::of("Rank", ranks.numbers()),
            .left_margin = 54,
            .key = keyOf(placed)};
  const QStringList names = groupNames(placed.run);
  std::vector<double> ends(ranks.count());
  for (const auto& [order, piece] : pieces) {
    const uint32_t row = ranks.rowOf(piece.owner).value_or(0);
    Bar& bar = plot.bars.emplace_back(barOf(placed, piece, names[piece.group], ends[row]));
    bar.top = row + 0.1;
    bar.bottom = row + (placed.preview.empty() ? 0.9 : 0.7);
    ends[row] = bar.to;
  }
  if (placed.preview.empty()) return plot;
  plot.key.insert(plot.key.begin() + 2, {"afterwards, at present costs", kAfter});
  for (uint32_t row = 0; row < ranks.count(); ++row) {
    const double cost_ms = 1000 * after_s[ranks.items[row]];
    plot.bars.push_back(
        {0,
         cost_ms,
         row + 0.74,
         row + 0.92,
         kAfter,
         {},
         QString("Rank %1 after the move: %2 CPU ms per model second, if tiles keep their costs")
             .arg(plot.y.categories[row], formatValue(cost_ms))});
  }
  return plot;
}

Plot rankTilesPlot(const PlacedTiles& placed, uint32_t rank, const Page& groups) {
  const std::vector<uint32_t> order = placed.groupsOn(rank);
  std::map<uint32_t, std::vector<size_t>> tiles_of;
  for (size_t tile = 0; tile < placed.tiles.size(); ++tile) {
    if (placed.tiles[tile].owner == rank) tiles_of[groupOf(placed.run, tile)].push_back(tile);
  }
  const auto cost = [&](size_t tile) { return placed.tiles[tile].cost_s; };
  double most_s = 0;
  for (const size_t tile : tiles_of[order.front()]) most_s += cost(tile);

  Plot plot{.x = costAxis(most_s), .left_margin = 76};
  const QStringList all_names = groupNames(placed.run);
  QStringList names;
  for (uint32_t row = 0; row < groups.count(); ++row) {
    const uint32_t group = groups.items[row];
    names << all_names[group];
    std::ranges::stable_sort(tiles_of[group], std::greater(), cost);
    double end = 0;
    for (const size_t tile : tiles_of[group]) {
      Piece piece;
      piece.add(placed, tile);
      const QString population = text(placed.run.populations[placed.run.tiles[tile].population].name);
      Bar& bar = plot.bars.emplace_back(barOf(placed, piece, population, end));
      bar.label = population.section('/', -1);
      bar.top = row + 0.07;
      bar.bottom = row + 0.93;
      end = bar.to;
    }
  }
  plot.y = Axis::of(groupNoun(placed.run), names);
  return plot;
}

}  // namespace spikehelm::ui

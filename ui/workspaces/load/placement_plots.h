// Who owns which tiles, and what they cost.
#pragma once

#include "ui/store/history.h"
#include "ui/workspaces/load/paged_bars.h"

namespace spikehelm::ui {

struct PlacedTiles {
  const RunInfo& run;
  std::vector<TileSample> tiles;  // per model second
  std::vector<uint32_t> preview;  // owners by tile, or empty
  std::optional<uint32_t> selected_area;

  uint32_t destination(size_t tile) const { return preview.empty() ? tiles[tile].owner : preview[tile]; }
  std::vector<double> costByRank() const;

  // A group is an area, or a population in a model of one area. The costliest is first.
  std::vector<uint32_t> groupsOn(uint32_t rank) const;
};

// A row for each rank, with its groups end to end. A preview adds a thin bar for the load after the move.
Plot placementPlot(const PlacedTiles& placed, const Page& ranks);

// A row for each of one rank's groups, with its tiles end to end.
Plot rankTilesPlot(const PlacedTiles& placed, uint32_t rank, const Page& groups);

}  // namespace spikehelm::ui

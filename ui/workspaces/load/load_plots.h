// The Load workspace's plots over model time.
#pragma once

#include <array>

#include "ui/plot/time_plots.h"

namespace spikehelm::ui {

// A part of the ranks' time.
struct Phase {
  const char *name, *meaning;
  Metric peak;
  ColorMap colors;
};

extern const std::array<Phase, 5> kPhases;

// How many neighbouring ranks must share a row for rows to be a few pixels high.
uint32_t ranksPerRow(uint32_t ranks, double height);

// Each cell is the peak of its frames and ranks.
Plot phasePlot(const History& history, const Phase& phase, TimeRange range, uint32_t per_row, double columns,
               double previous_top);

// The rank that gave a row its value.
uint32_t peakRank(const History& history, const Phase& phase, TimeRange range, uint32_t per_row,
                  uint32_t row);

// Load balance, communication efficiency and their product.
Plot efficiencyPlot(const History& history, TimeRange range);

}  // namespace spikehelm::ui

// The firing rates on the sheet of one spatial population.
#pragma once

#include "ui/plot/plot.h"
#include "ui/store/history.h"

namespace spikehelm::ui::sheet {

struct SheetRates {
  TimeRange time;          // it has no length if nothing is kept of the range that was asked for
  std::vector<double> hz;  // by cell; NaN for one without neurons
};

// Over the whole spans whose middles lie in the range, or else over one that overlaps it.
SheetRates ratesOn(const History& history, size_t sheet, TimeRange range);

// The top of a colour scale for averages over `average_ms` anywhere in the range. With it, the colours keep
// their meaning as a wave comes and goes.
double peakRate(const History& history, size_t sheet, TimeRange range, double average_ms);

Plot rateMap(const SheetInfo& info, const SheetRates& rates, double top_hz);

enum class Profile { distance, x, y };

// The rates over time, by one coordinate or by the distance from a spot. A wave is a slanted line in it.
CaptionedPlot profileOverTime(const History& history, size_t sheet, Profile profile, QPointF spot,
                              TimeRange range, double last_top);

}  // namespace spikehelm::ui::sheet

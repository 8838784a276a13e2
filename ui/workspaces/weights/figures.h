// The figures of one projection's weights.
#pragma once

#include "ui/plot/plot.h"
#include "ui/workspaces/weights/projections.h"

namespace spikehelm::ui::weights {

// Equal bins between two weights.
struct Bins {
  double low = 0, high = 1;
  size_t count = kWeightBins;

  double width() const { return (high - low) / static_cast<double>(count); }
};

// The percentage of the synapses in each of other bins, as if they were spread evenly within their own. Those
// outside the bins are left out.
std::vector<double> percentagesIn(const Bins& bins, const Weights& weights);

// A `last_top` is the top of the figure's last scale, which it keeps if it can.
CaptionedPlot distribution(const History& history, const Projection& projection, double time_ms,
                           double last_top);
CaptionedPlot distributionOverTime(const History& history, const Projection& projection, TimeRange range,
                                   double last_top);
CaptionedPlot meanOverTime(const History& history, const Projection& projection, TimeRange range,
                           bool with_spread);

}  // namespace spikehelm::ui::weights

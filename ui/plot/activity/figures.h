// The figures of the neurons' activity that several workspaces show. A `last_top` is the top of the figure's
// last y axis, which it keeps if it can.
#pragma once

#include "engine/protocol/command.h"
#include "ui/plot/activity/layers.h"
#include "ui/plot/activity/statistics.h"
#include "ui/plot/plot.h"
#include "ui/store/history.h"

namespace spikehelm::ui::activity {

QString describeRange(TimeRange range);

// rate_traces.cpp: from the counts of all spikes.

inline const Quantity kFiringRate{"Firing rate", "spikes/s"};

// Empty if the alarm is off, or was set by a later version in words that this one does not know.
std::optional<command::Alarm> alarmOf(const Frame& frame);

CaptionedPlot areaTraces(const History& history, const Scope& scope, TimeRange range, double last_top);

// A `bin_ms` of 0 suits the bins to the range. Bins that would be too many to draw are widened.
CaptionedPlot populationTraces(const History& history, const Scope& scope, TimeRange range, double last_top,
                               double bin_ms = 0);

// spectrum_figure.cpp: from the spikes of each step, as bins would fold fast rhythms onto slow ones.

CaptionedPlot powerSpectrum(const History& history, const Scope& scope, TimeRange range);

// neuron_figures.cpp: from single neurons.

CaptionedPlot spikeRaster(const History& history, const Scope& scope, TimeRange range);

// A figure for each unit among the probed variables, with millivolts first. There is always at least one.
std::vector<CaptionedPlot> probeTraces(const History& history, TimeRange range, int columns);

}  // namespace spikehelm::ui::activity

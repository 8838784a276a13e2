// What messages and algorithms cost, as figures.
#pragma once

#include <map>

#include "ui/plot/plot.h"
#include "ui/workspaces/collectives/experiments.h"

namespace spikehelm::ui {

// The samples, the fit, its two terms and the size at which they are equal.
Plot pingPongPlot(const LinkTrial& trial);
QString describeFit(const LinkModel& fit);

// Each algorithm's modelled time beside its measured one, and then the library's.
Plot timesPlot(const std::map<Algorithm, ExperimentPtr>& timings, const LinkModel& fit);

// From the decade below the least value to the one above the most.
Axis decadesAround(const Quantity& quantity, double least, double most);

}  // namespace spikehelm::ui

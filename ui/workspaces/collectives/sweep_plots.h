// The outcomes of `crossover` and `speedup`, as figures.
#pragma once

#include <QJsonObject>

#include "engine/protocol/collective/crossover.h"
#include "ui/plot/plot.h"

namespace spikehelm::ui {

// "modelled" where ranks outnumber cores, and otherwise "measured".
QString leadingBasis(const QJsonObject& details);

// Lines are modelled and dots measured. The leading basis is the bolder, and has its crossovers marked.
CaptionedPlot crossoverPlot(const QJsonObject& details, Varied varied);
QString describeCrossovers(const QJsonObject& details, Varied varied);

CaptionedPlot speedupPlot(const QJsonObject& details);

}  // namespace spikehelm::ui

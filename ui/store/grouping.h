// Whether a model is shown by its areas or by its populations.
#pragma once

#include <QStringList>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

enum class Grouping { areas, populations };

// A model with one area is shown by its populations.
Grouping groupingFor(const RunInfo& run);
QStringList groupNames(const RunInfo& run);
QString groupNoun(const RunInfo& run);  // "Area" or "Population"

}  // namespace spikehelm::ui

// Whether a model is shown by its areas or by its populations.
#pragma once

#include <QStringList>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

enum class Grouping { areas, populations };

// A model with one area is shown by its populations.
Grouping groupingFor(const RunInfo& run);
QStringList groupNames(const RunInfo& run, Grouping grouping);
QString groupNoun(const RunInfo& run, Grouping grouping);  // "Area" or "Population"
inline QStringList groupNames(const RunInfo& run) { return groupNames(run, groupingFor(run)); }
inline QString groupNoun(const RunInfo& run) { return groupNoun(run, groupingFor(run)); }

}  // namespace spikehelm::ui

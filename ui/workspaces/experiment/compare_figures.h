// The plots of the Compare page.
#pragma once

#include "ui/plot/plot.h"
#include "ui/workspaces/experiment/comparison.h"

namespace spikehelm::ui::experiment {

inline const Quantity kDifference{"Difference", "spikes/s"};

struct NamedGroup {
  QString name;
  Group populations;
};

std::vector<NamedGroup> groupsOf(const RunInfo& run, Grouping grouping);

// Whether it has several areas, and they are more than other names for its populations.
inline bool hasNestedAreas(const RunInfo& run) {
  return run.areas.size() > 1 && run.areas.size() < run.populations.size();
}

QColor shownColor();
QColor referenceColor();

// What all the plots are made from.
struct Compared {
  const Comparison& comparison;
  TimeRange range;
  ComparedRates rates;
  QString shown_name, reference_name;
};

// One group has a colour for each line. Several have a colour each, and the reference is dashed.
Plot overlaidRates(const Compared& compared, const std::vector<NamedGroup>& groups, double last_top);
Plot differenceTraces(const Compared& compared, const std::vector<NamedGroup>& groups, double last_top);

// A row for each group, with a tick where it first differs.
Plot differenceMap(const Compared& compared, const QString& noun, const std::vector<NamedGroup>& groups,
                   const Divergence& divergence, double last_top);

}  // namespace spikehelm::ui::experiment

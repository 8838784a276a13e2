// The histogram of one trial set, which grows as its trials come in.
#pragma once

#include <QStringList>

#include "ui/store/grouping.h"
#include "ui/store/trial_history.h"

namespace spikehelm::ui::experiment {

// The areas or populations that are averaged, and where their spikes are counted.
struct TrialRows {
  QStringList names;
  std::vector<uint64_t> neurons;  // 0 where the run has no such row
  TrialGroups groups;

  bool operator==(const TrialRows&) const = default;
};

// Frames count only areas in every step. That serves for populations too if each is an area of its own.
bool populationsAreAreas(const RunInfo& run);

// They are found by name, so that another run gives the same rows.
TrialRows trialRows(const RunInfo& run, Grouping grouping, const QStringList& names);

// The bin nearest to the wanted one that the counts allow, and that keeps a period's bins few enough to draw.
int64_t binStepsFor(const RunInfo& run, const TrialRows& rows, double wanted_ms, double every_ms);

struct TrialAverage {
  Psth psth;
  double dt_ms = 0, every_ms = 0;
  double input_ms = 0;  // how long each trial's stimulus or silence lasts; 0 for an edit
  size_t given = 0;     // trials up to the time asked for
  size_t counted = 0;   // those of them that are in any bin
  double shift_ms = 0;  // the most by which an onset was moved back onto the grid of the counts

  double edgeMs(size_t bin) const { return psth.bins().edge(bin) * dt_ms; }
};

// Keeps the sums of the trials that are over, so that a refresh counts only the newest again.
class TrialAverager {
 public:
  // `line` tells apart histories that may differ in the trials that are over.
  TrialAverage average(const RunInfo& run, const TrialHistory& history, const TrialSet& set, uint64_t line,
                       const TrialRows& rows, int64_t bin_steps, double now_ms);

 private:
  struct Key {
    uint64_t line = 0;
    std::string command;
    double begin_ms = 0, every_ms = 0;
    TrialRows rows;
    int64_t bin_steps = 0;

    bool operator==(const Key&) const = default;
  };

  Key key_;
  std::optional<TrialAverage> over_;
  double over_until_ms_ = 0;
};

}  // namespace spikehelm::ui::experiment

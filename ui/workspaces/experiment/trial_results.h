#pragma once

#include "ui/workspaces/experiment/trial_response.h"

namespace spikehelm::ui::experiment {

// What the Trials page shows: one set, and perhaps another over it.
struct TrialResults {
  struct Set {
    QString name;
    QString tag;  // the name in a few letters
    TrialAverage average;
    std::vector<TrialResponse> responses;  // by row
  };

  QString noun;       // "Area" or "Population"
  QStringList names;  // of the rows
  std::vector<Set> sets;
  QString why_empty;
};

}  // namespace spikehelm::ui::experiment

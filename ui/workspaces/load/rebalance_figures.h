#pragma once

#include <QString>
#include <deque>

#include "engine/protocol/outcome.h"

namespace spikehelm::ui {

// A preview or a rebalance in words, with a dash for what the engine did not say.
struct RebalanceFigures {
  struct Row {
    QString before = "–", predicted = "–", measured = "–", ceiling = "–";
  };

  QString heading = "Preview shows what a rebalance would gain.";
  QString remark;
  Row balance, speedup;
  bool is_problem = false;
};

// The last one up to `time_ms`, with its result if that has been measured.
RebalanceFigures lastRebalance(const std::deque<Outcome>& outcomes, double time_ms);

}  // namespace spikehelm::ui

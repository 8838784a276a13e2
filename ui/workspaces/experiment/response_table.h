#pragma once

#include <QTreeWidget>
#include <functional>

#include "ui/plot/table.h"
#include "ui/workspaces/experiment/trial_results.h"

namespace spikehelm::ui::experiment {

// A line for each row and set, with its latency, peak and change. A click ticks the row for the histograms.
class ResponseTable : public QTreeWidget {
 public:
  explicit ResponseTable(std::function<void()> on_ticked);

  void setResults(std::shared_ptr<const TrialResults> results);
  const std::vector<size_t>& ticked() const { return ticked_; }  // ascending
  void setTicked(std::vector<size_t> rows) { ticked_ = std::move(rows); }

 private:
  void toggle(size_t row);
  Table table() const;

  std::shared_ptr<const TrialResults> results_ = std::make_shared<TrialResults>();
  std::vector<size_t> ticked_;
};

}  // namespace spikehelm::ui::experiment

#pragma once

#include <QTreeWidget>
#include <functional>

#include "ui/plot/table.h"
#include "ui/workspaces/experiment/comparison.h"

namespace spikehelm::ui::experiment {

// Lists the populations in the order in which they first differ, under their areas if the model has several.
class DivergenceTable : public QTreeWidget {
 public:
  using OnClick =
      std::function<void(uint32_t area, std::optional<uint32_t> population, std::optional<double> first_ms)>;

  explicit DivergenceTable(OnClick on_click);

  void listRun(const RunInfo& run);
  // A delay counts from `cause_ms`, the first command that only one line has.
  void refresh(const Comparison& comparison, const Divergence& divergence, std::optional<double> cause_ms);

 private:
  struct Entry;

  Table table() const;

  std::vector<Entry*> entries_;
};

}  // namespace spikehelm::ui::experiment

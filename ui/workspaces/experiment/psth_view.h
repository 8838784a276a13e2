#pragma once

#include "ui/plot/plot.h"
#include "ui/plot/table.h"
#include "ui/widgets/canvas.h"
#include "ui/workspaces/experiment/trial_results.h"

namespace spikehelm::ui::experiment {

constexpr size_t kMostHistograms = 12;

// A small plot for each chosen row, with the sets' mean rates and a band of one standard error around each.
class PsthView : public Canvas {
 public:
  PsthView();

  // `after_ms` is the most time after the onset to show.
  void setResults(std::shared_ptr<const TrialResults> results, std::vector<size_t> rows, double after_ms);

 private:
  void paint(QPainter& painter) override;
  QString describeAt(QPointF point) const override;

  size_t columns() const;
  QRectF boundsOf(size_t place) const;
  Plot plotOf(size_t row, bool labelled) const;
  void paintHistogram(QPainter& painter, size_t place) const;
  Table table() const;

  std::shared_ptr<const TrialResults> results_ = std::make_shared<TrialResults>();
  std::vector<size_t> rows_;
  Axis time_;
};

}  // namespace spikehelm::ui::experiment

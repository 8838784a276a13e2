#include "ui/workspaces/experiment/response_table.h"

#include <QHeaderView>

#include "ui/plot/activity/layers.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/workspaces/experiment/psth_view.h"

namespace spikehelm::ui::experiment {
namespace {

enum Column { kName, kBaseline, kLatency, kPeak, kChange, kColumns };

constexpr int kRowHeight = 21;

QString formatRate(double hz) {
  return std::isfinite(hz) && std::abs(hz) < 10 ? QString::number(hz, 'f', 1) : formatValue(hz);
}

QStringList cellsOf(const TrialResponse& response) {
  const bool responds = std::isfinite(response.latency_ms);
  const QString arrow = response.verdict == TrialResponse::Verdict::falls ? " ↓" : " ↑";
  return {formatRate(response.baseline_hz),
          responds ? formatValue(response.latency_ms) + arrow : nameOf(response.verdict),
          formatRate(response.peak_hz), (response.change_hz > 0 ? "+" : "") + formatRate(response.change_hz)};
}

}  // namespace

ResponseTable::ResponseTable(std::function<void()> on_ticked) {
  nameControl(this, "Trial responses");
  setHeaderLabels({"Population", "Baseline", "Latency", "Peak", "Change"});
  const std::array<const char*, kColumns> help = {
      "Click a row to show or hide its histogram.", "The mean rate before the onset, in spikes/s.",
      "The end of the first bin that stands out from the baseline, in ms from the onset.",
      "The highest rate after the onset, or the lowest if the response is a fall, in spikes/s.",
      "The mean rate from the onset until 10 ms after the input, less the baseline, in spikes/s."};
  for (int column = 0; column < kColumns; ++column) {
    headerItem()->setToolTip(column, asTooltip(help[column]));
    if (column == kName) continue;
    headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    setColumnWidth(column, column == kLatency ? 88 : column == kPeak ? 46 : 60);
  }
  header()->setFont(font());
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(kName, QHeaderView::Stretch);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setSelectionMode(NoSelection);
  setFrameShape(NoFrame);
  setAlternatingRowColors(true);
  connect(this, &QTreeWidget::itemClicked, this,
          [this, on_ticked = std::move(on_ticked)](QTreeWidgetItem* item) {
            toggle(indexOfTopLevelItem(item) / results_->sets.size());
            on_ticked();
          });
  offerTable(this, [this] { return table(); });
}

void ResponseTable::toggle(size_t row) {
  if (std::erase(ticked_, row) > 0) return;
  if (ticked_.size() == kMostHistograms) ticked_.pop_back();
  ticked_.insert(std::ranges::upper_bound(ticked_, row), row);
}

// The items are changed in place, so that the list keeps its place while trials come in.
void ResponseTable::setResults(std::shared_ptr<const TrialResults> results) {
  results_ = std::move(results);
  const size_t sets = results_->sets.size();
  const auto lines = static_cast<int>(results_->names.size() * sets);
  if (!results_->noun.isEmpty()) headerItem()->setText(kName, results_->noun);
  while (topLevelItemCount() > lines) delete takeTopLevelItem(topLevelItemCount() - 1);
  while (topLevelItemCount() < lines) (new QTreeWidgetItem(this))->setFlags(Qt::ItemIsEnabled);
  for (int line = 0; line < lines; ++line) {
    const size_t row = line / sets, set = line % sets;
    const TrialResponse& response = results_->sets[set].responses[row];
    QTreeWidgetItem& item = *topLevelItem(line);
    item.setSizeHint(kName, {0, kRowHeight});
    const Qt::CheckState tick = std::ranges::count(ticked_, row) > 0 ? Qt::Checked : Qt::Unchecked;
    item.setData(kName, Qt::CheckStateRole, set == 0 ? QVariant(tick) : QVariant());
    item.setText(kName, set == 0 ? results_->names[row] : results_->sets[set].tag);
    item.setTextAlignment(kName, (set == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    item.setToolTip(kName, asTooltip(results_->names[row] + ": " + results_->sets[set].name));
    item.setToolTip(kPeak, std::isnan(response.peak_ms) ? "" : "At " + formatDuration(response.peak_ms));
    const QColor color = sets > 1 ? QColor(activity::seriesColor(set)) : theme().text;
    item.setForeground(kName, set == 0 ? theme().text : color);
    const QStringList cells = cellsOf(response);
    for (int column = kBaseline; column < kColumns; ++column) {
      item.setText(column, cells[column - kBaseline]);
      item.setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
      item.setForeground(column,
                         column == kLatency && std::isnan(response.latency_ms) ? theme().muted : color);
    }
  }
}

Table ResponseTable::table() const {
  Table table{{"Trial set", results_->noun, "Response", "Baseline (spikes/s)", "Latency (ms)",
               "Peak (spikes/s)", "Time of the peak (ms)", "Change (spikes/s)"}};
  for (const TrialResults::Set& set : results_->sets) {
    for (size_t row = 0; row < set.responses.size(); ++row) {
      const TrialResponse& each = set.responses[row];
      table.rows.push_back({set.name, results_->names[row], nameOf(each.verdict), each.baseline_hz,
                            each.latency_ms, each.peak_hz, each.peak_ms, each.change_hz});
    }
  }
  return table;
}

}  // namespace spikehelm::ui::experiment

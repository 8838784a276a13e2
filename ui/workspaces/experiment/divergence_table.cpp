#include "ui/workspaces/experiment/divergence_table.h"

#include <QHeaderView>
#include <QTreeWidgetItemIterator>
#include <cmath>

#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"
#include "ui/workspaces/experiment/compare_figures.h"

namespace spikehelm::ui::experiment {
namespace {

enum Column { kName, kFirst, kDelay, kMean };

QVariant cellOf(std::optional<double> value) { return value ? *value : QVariant(); }

QString timeInWords(std::optional<double> ms) {
  return ms ? formatModelTime(*ms).chopped(3).remove(".0") : "–";
}

}  // namespace

struct DivergenceTable::Entry : QTreeWidgetItem {
  Entry(NamedGroup of, uint32_t in_area, std::optional<uint32_t> one_population)
      : QTreeWidgetItem({of.name}), group(std::move(of)), area(in_area), population(one_population) {
    setToolTip(kName, asTooltip(group.name));
    for (const int column : {kFirst, kDelay, kMean})
      setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  }

  bool operator<(const QTreeWidgetItem& other) const override {
    const auto key = [](const Entry& e) {
      return std::tuple(e.first_ms.value_or(INFINITY), e.area, e.population);
    };
    return key(*this) < key(static_cast<const Entry&>(other));
  }

  NamedGroup group;
  uint32_t area;
  std::optional<uint32_t> population;
  std::optional<double> first_ms, delay_ms;
  double mean = NAN;
};

DivergenceTable::DivergenceTable(OnClick on_click) {
  nameControl(this, "First differences");
  setHeaderLabels({"Name", "At", "Delay", "Mean"});
  headerItem()->setToolTip(kFirst, "The end of the first bin in which the spike counts differ.");
  headerItem()->setToolTip(kDelay, "That time in ms, from the first command that only one line has.");
  headerItem()->setToolTip(kMean, "The mean difference of the rates since the lines parted, in spikes/s.");
  header()->setStretchLastSection(false);
  header()->setMinimumSectionSize(40);
  header()->setSectionResizeMode(QHeaderView::Stretch);
  for (const int column : {kFirst, kDelay, kMean})
    headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  setIndentation(12);
  setFrameShape(QFrame::NoFrame);
  setUniformRowHeights(true);
  setAlternatingRowColors(true);
  connect(this, &QTreeWidget::itemClicked, this, [on_click = std::move(on_click)](QTreeWidgetItem* item) {
    const auto& entry = static_cast<const Entry&>(*item);
    on_click(entry.area, entry.population, entry.first_ms);
  });
  offerTable(this, [this] { return table(); });
}

void DivergenceTable::listRun(const RunInfo& run) {
  clear();
  entries_.clear();
  const bool has_areas = hasNestedAreas(run);
  setRootIsDecorated(has_areas);
  if (has_areas) {
    for (NamedGroup& area : groupsOf(run, Grouping::areas))
      addTopLevelItem(entries_.emplace_back(new Entry(std::move(area), topLevelItemCount(), {})));
  }
  for (NamedGroup& one : groupsOf(run, Grouping::populations)) {
    const uint32_t population = one.populations[0], area = run.populations[population].area;
    Entry* entry = entries_.emplace_back(new Entry(std::move(one), area, population));
    (has_areas ? entries_[area] : invisibleRootItem())->addChild(entry);
  }
}

void DivergenceTable::refresh(const Comparison& comparison, const Divergence& divergence,
                              std::optional<double> cause_ms) {
  const std::vector<double> means = divergence.meanDifference();
  bool order_changed = false;
  for (Entry* entry : entries_) {
    const std::optional<double> first_ms = divergence.firstMs(entry->group.populations);
    order_changed = std::exchange(entry->first_ms, first_ms) != first_ms || order_changed;
    entry->delay_ms = cause_ms && first_ms > cause_ms ? std::optional(*first_ms - *cause_ms) : std::nullopt;
    entry->mean = comparison.meanOf(means, entry->group.populations);
    entry->setText(kFirst, first_ms || std::isnan(entry->mean) ? timeInWords(first_ms) : "equal");
    entry->setText(kDelay, timeInWords(entry->delay_ms));
    entry->setText(kMean, std::isnan(entry->mean)
                              ? "–"
                              : QString::asprintf(entry->mean != 0 ? "%+.2f" : "%.0f", entry->mean));
  }
  if (order_changed) sortItems(kName, Qt::AscendingOrder);
}

Table DivergenceTable::table() const {
  Table table{{"Kind", "Name", "First differs by (ms)", "Delay (ms)", "Mean difference (spikes/s)"}};
  for (QTreeWidgetItemIterator item(invisibleRootItem()->treeWidget()); *item != nullptr; ++item) {
    const auto& entry = static_cast<const Entry&>(**item);
    table.rows.push_back({QString(entry.population ? "population" : "area"), entry.group.name,
                          cellOf(entry.first_ms), cellOf(entry.delay_ms), entry.mean});
  }
  return table;
}

}  // namespace spikehelm::ui::experiment

#include "ui/workspaces/weights/projection_list.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QTreeView>
#include <cmath>

#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui::weights {
namespace {

enum Column { kName, kSynapse, kMean, kSpread, kChange, kColumns };

constexpr std::array<const char*, kColumns> kHeadings = {"Projection", "Synapse", "Mean", "SD", "Change"};
constexpr std::array<const char*, kColumns> kHelp = {
    "The source and the target.", "The synapse model.", "The mean weight at the cursor.",
    "The standard deviation of the weights.", "How far the mean has moved since the first measurement."};
constexpr int kSortRole = Qt::UserRole;

}  // namespace

class ProjectionRows : public QAbstractTableModel {
 public:
  struct Row {
    Projection projection;
    WeightSummary now{.mean = NAN, .std = NAN};
    double change = NAN;
  };

  using QAbstractTableModel::QAbstractTableModel;

  const Row& at(int row) const { return rows_[row]; }
  int learning() const { return learning_; }

  void setRun(const RunInfo& run) {
    beginResetModel();
    rows_.clear();
    learning_ = 0;
    for (const Projection& projection : projectionsOf(run)) {
      Row& row = rows_.emplace_back(Row{projection});
      if (projection.fixed) row.now = projection.fixed->summary;
      if (projection.has_only_mean) row.now.std = NAN;
      if (!projection.fixed) ++learning_;
    }
    endResetModel();
  }

  void setTime(const History& history, double time_ms) {
    for (Row& row : std::span(rows_).first(learning_)) {
      const Weights* now = weightsAt(history, row.projection, time_ms).weights;
      const Weights* first = firstWeights(history, row.projection).weights;
      row.now = now != nullptr ? now->summary : Row().now;
      row.change = first != nullptr ? row.now.mean - first->summary.mean : NAN;
    }
    if (learning_ > 0) emit dataChanged(index(0, kMean), index(learning_ - 1, kChange));
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return kColumns; }

  QVariant headerData(int column, Qt::Orientation /*orientation*/, int role) const override {
    if (column < 0 || column >= kColumns) return {};
    if (role == Qt::TextAlignmentRole) return alignmentOf(column);
    if (role == Qt::ToolTipRole) return kHelp[column];
    return role == Qt::DisplayRole ? kHeadings[column] : QVariant();
  }

  QVariant data(const QModelIndex& cell, int role) const override {
    const Row& row = at(cell.row());
    if (role == Qt::TextAlignmentRole) return alignmentOf(cell.column());
    if (role == Qt::ToolTipRole) return asTooltip(row.projection.name + ", " + row.projection.synapse);
    if (role != Qt::DisplayRole && role != kSortRole) return {};
    if (cell.column() == kName) return row.projection.name;
    if (cell.column() == kSynapse) return row.projection.synapse;
    const double value = cell.column() == kMean     ? row.now.mean
                         : cell.column() == kSpread ? row.now.std
                                                    : row.change;
    if (role == kSortRole) return std::isnan(value) ? 0 : value;
    if (cell.column() == kMean) return QString(formatValue(value) + ' ' + row.projection.unit);
    if (cell.column() == kChange && row.projection.fixed) return "fixed";
    return cell.column() == kChange && value > 0 ? QString('+' + formatValue(value)) : formatValue(value);
  }

 private:
  static int alignmentOf(int column) {
    return static_cast<int>(Qt::AlignVCenter | (column < kMean ? Qt::AlignLeft : Qt::AlignRight));
  }

  std::vector<Row> rows_;
  int learning_ = 0;  // the first rows
};

class ProjectionFilter : public QSortFilterProxyModel {
 public:
  explicit ProjectionFilter(ProjectionRows* rows) : QSortFilterProxyModel(rows), rows_(rows) {
    setSourceModel(rows);
    setSortRole(kSortRole);
  }

  const ProjectionRows::Row& at(int row) const { return rows_->at(mapToSource(index(row, 0)).row()); }

  // The arrow cannot be typed, so > stands for it.
  void choose(QString words, std::optional<uint32_t> target_area) {
    words = words.replace("->", ">").replace('>', " → ").simplified();
    if (words == words_ && target_area == target_area_) return;
    words_ = words;
    target_area_ = target_area;
    invalidateFilter();
  }

  Table table() const {
    Table table{{"Projection", "Synapse", "Synapses", "Measured synapses", "Mean", "SD", "Change of the mean",
                 "Unit"}};
    for (int row = 0; row < rowCount(); ++row) {
      const auto& [projection, now, change] = at(row);
      table.rows.push_back({projection.name, projection.synapse, qulonglong{projection.synapses},
                            qulonglong{now.sampled}, now.mean, now.std, change, projection.unit});
    }
    return table;
  }

 private:
  bool filterAcceptsRow(int row, const QModelIndex& /*parent*/) const override {
    const Projection& each = rows_->at(row).projection;
    // Names such as E and I are a part of every synapse model's name, so case counts.
    return target_area_.value_or(each.target_area) == each.target_area &&
           (each.name.contains(words_) || each.synapse.contains(words_));
  }

  ProjectionRows* rows_;
  QString words_;
  std::optional<uint32_t> target_area_;
};

ProjectionList::ProjectionList(std::function<void()> on_choice)
    : rows_(new ProjectionRows(this)),
      filter_(new ProjectionFilter(rows_)),
      words_(new QLineEdit),
      view_(new QTreeView) {
  nameControl(
      words_, "Filter projections",
      "Lists only the projections with these letters in their name or their synapse model. Type > for the "
      "arrow, as in 4E > V1.");
  words_->setPlaceholderText("Filter");
  words_->setFixedWidth(130);
  nameControl(view_, "Projections");
  view_->setModel(filter_);
  view_->setRootIsDecorated(false);
  view_->setUniformRowHeights(true);
  view_->setAllColumnsShowFocus(true);
  view_->setFrameShape(QFrame::NoFrame);
  view_->setSortingEnabled(true);
  view_->sortByColumn(-1, Qt::AscendingOrder);
  QHeaderView* header = view_->header();
  header->setFont(view_->font());
  header->setStretchLastSection(false);
  header->setSectionResizeMode(kName, QHeaderView::Stretch);
  const auto fit = [&](Column column, const char* widest) {
    header->resizeSection(column, view_->fontMetrics().horizontalAdvance(widest) + 12);
  };
  fit(kSynapse, "stdp_pl_synapse_hom");
  fit(kMean, "-0.0888 mV");
  fit(kSpread, "0.00888");
  fit(kChange, "+0.000888");
  offerTable(view_, [this] { return filter_->table(); });
  addView(view_);
  addBesideTitle(words_);
  connect(words_, &QLineEdit::textChanged, this, on_choice);
  connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, std::move(on_choice));
}

void ProjectionList::showRun(const RunInfo& run) { rows_->setRun(run); }

void ProjectionList::refresh(const History& history, double time_ms, std::optional<uint32_t> target_area) {
  const RunInfo& run = history.run();
  if (target_area >= run.areas.size()) target_area.reset();
  filter_->choose(words_->text(), target_area);
  rows_->setTime(history, time_ms);
  keepOneChosen();
  const int all = rows_->rowCount({}), listed = filter_->rowCount(), learning = rows_->learning();
  describe(
      target_area ? "Projections onto " + text(run.areas[*target_area].name) : "Projections",
      (listed < all ? formatValue(listed) + " of " : QString()) + formatCount(all, "projection") +
          (learning == 0 ? ". None learns."
                         : QString(". %1 learn%2.").arg(formatValue(learning), learning == 1 ? "s" : "")));
}

void ProjectionList::keepOneChosen() {
  if (view_->selectionModel()->hasSelection() || filter_->rowCount() == 0) return;
  view_->selectionModel()->setCurrentIndex(filter_->index(0, 0),
                                           QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

const Projection* ProjectionList::chosen() const {
  const QModelIndex current = view_->currentIndex();
  return current.isValid() ? &filter_->at(current.row()).projection : nullptr;
}

}  // namespace spikehelm::ui::weights
